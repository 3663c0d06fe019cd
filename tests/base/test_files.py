import os
import signal
import subprocess
import sys

import pytest

from faceprior.base.errors import InputError
from faceprior.base.files import replacing

resource = pytest.importorskip("resource")


def test_a_kill_while_writing_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "study").write_text("old")
    code = (
        "import os, sys; from faceprior.base.files import replacing\n"
        "with replacing(sys.argv[1]) as draft: draft.write_text('ne'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "study"]).returncode == -signal.SIGKILL
    assert (tmp_path / "study").read_text() == "old"


def test_running_out_of_room_gives_one_line_and_loses_nothing(tmp_path):
    (tmp_path / "study").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"), replacing(tmp_path / "study") as draft:
            draft.write_bytes(bytes(5000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("study", "old")]


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "study").touch(0o600)
    with replacing(tmp_path / "study") as draft:
        draft.write_text("new")
    assert (tmp_path / "study").stat().st_mode & 0o777 == 0o600


def test_a_pipe_or_device_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a device or a pipe"), replacing(tmp_path / "pipe") as draft:
        draft.write_text("new")
    assert (tmp_path / "pipe").is_fifo()
