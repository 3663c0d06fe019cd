import hashlib
import os
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from faceprior.base import downloads
from faceprior.base.errors import InputError
from faceprior.base.steps import listening, stepwise
from faceprior.cli.models import models
from faceprior.faces import networks
from faceprior.faces.describing import choose_pipeline, fallback_note

CONTENT = bytes(range(251)) * 800


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        fault, start = self.server.fault, int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.asked.append((self.path, start))
        if fault == "no ranges":
            fault, start = None if start else "breaks", 0
        self.send_response(403 if fault == "refused" else 206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        count = {"cut": 5000, "breaks": 70_000, "stalls": 70_000, "silent": 0, "refused": 0}.get(fault)
        self.wfile.write((CONTENT[::-1] if fault == "corrupt" else CONTENT)[start:][:count])
        if fault in ("silent", "stalls"):
            self.server.ended.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A server on loopback with stand-ins for the two networks."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fault, server.asked, server.ended = None, [], threading.Event()
    server.handle_error = lambda *arguments: None
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.delenv("FACEPRIOR_MODELS")
    monkeypatch.setenv("FACEPRIOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(networks, "data_folder", lambda: tmp_path)
    monkeypatch.setattr(downloads, "PATIENCE", 60)  # so that a busy machine is not taken for silence
    stand_in = {"sha256": hashlib.sha256(CONTENT).hexdigest(), "size": len(CONTENT)}
    for name in ("YUNET", "SFACE"):
        monkeypatch.setattr(networks, name, replace(getattr(networks, name), **stand_in))
    yield server
    server.ended.set()
    server.shutdown()
    server.server_close()


def test_the_networks_are_downloaded_once(hub):
    assert not networks.available()
    networks.download()
    networks.download()
    assert networks.available()
    assert networks.SFACE.read() == CONTENT
    assert hub.asked == [
        (f"/{n.repository}/resolve/main/{n.file}", 0) for n in (networks.YUNET, networks.SFACE)
    ]


@pytest.mark.parametrize(
    ("fault", "words"),
    [("refused", "403 Forbidden"), ("cut", "broke off"), ("corrupt", "checksum"), ("silent", "sent nothing")],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(hub, tmp_path, monkeypatch, fault, words):
    hub.fault = fault
    if fault == "silent":
        monkeypatch.setattr(downloads, "PATIENCE", 0.2)
    with pytest.raises(InputError, match=rf"{words}.*'faceprior models get'"):
        networks.download()
    assert not list((tmp_path / "models").iterdir())
    assert len(hub.asked) <= (downloads.ATTEMPTS if fault == "cut" else 1)


def test_a_failed_look_up_is_named(hub, monkeypatch):
    def fail(*arguments):
        raise socket.gaierror(-2, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(InputError, match=r"127\.0\.0\.1:\d+: Name or service not known\. Try"):
        networks.download()


def test_a_look_up_that_never_ends_is_given_up(hub, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: hub.ended.wait() and [])
    monkeypatch.setattr(downloads, "PATIENCE", 0.2)
    with pytest.raises(InputError, match="sent nothing"):
        networks.download()


@pytest.mark.parametrize("fault", ["breaks", "no ranges"])
def test_a_download_that_breaks_off_goes_on(hub, fault):
    hub.fault = fault
    networks.download()
    assert networks.SFACE.read() == CONTENT
    assert hub.asked[1][1] > 60_000


def test_a_command_waits_only_so_long_for_a_download_but_the_user_may_wait_longer(hub, monkeypatch):
    monkeypatch.setattr(networks, "UNASKED_WAIT", -1)
    assert not choose_pipeline().neural
    assert "too slowly" in fallback_note()
    CliRunner().invoke(models, ["get"])
    assert networks.available()


def test_more_than_the_file_holds_is_not_taken(hub, monkeypatch):
    monkeypatch.setattr(networks, "YUNET", replace(networks.YUNET, size=1000))
    steps = []
    with listening(steps.append), pytest.raises(InputError, match="checksum"):
        networks.download()
    assert steps[-1].done <= downloads.CHUNK // 1000


def test_a_failure_is_remembered_until_the_user_asks_again(hub, tmp_path):
    hub.fault = "refused"
    assert not choose_pipeline().neural
    hub.fault = None
    assert not choose_pipeline().neural
    assert "403" in fallback_note()
    with pytest.raises(InputError, match=r"403.*faceprior models get"):
        choose_pipeline("sface")
    assert len(hub.asked) == 1
    assert CliRunner().invoke(models, ["get"]).output.strip() == str(tmp_path / "models")
    assert choose_pipeline().neural
    assert not networks.recent_failure()


@pytest.mark.parametrize("change", ["time", "mirror"])
def test_a_failure_is_forgotten(hub, tmp_path, monkeypatch, change):
    hub.fault = "refused"
    choose_pipeline()
    hub.fault = None
    if change == "time":
        os.utime(next(tmp_path.glob("cache/*.txt")), (0, time.time() - networks.FAILURE_MEMORY - 1))
    else:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}/mirror")
    assert choose_pipeline().neural


def test_a_download_shows_progress_and_can_be_cancelled(hub, tmp_path):
    hub.fault = "stalls"
    steps = stepwise(networks.download)()
    assert next(step for step in steps if step.done).total == len(CONTENT) // 1000
    steps.close()
    assert not list((tmp_path / "models").iterdir())
    assert not networks.recent_failure()


def test_a_folder_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "models").write_text("a file in the folder's place")
    with pytest.raises(InputError, match=r"Cannot write .*models"):
        networks.download()


def test_a_damaged_network_is_refused_and_downloaded_again(hub):
    networks.download()
    networks.SFACE.path.write_bytes(CONTENT[::-1])
    with pytest.raises(InputError, match=r"damaged.*models get"):
        networks.SFACE.read()
    networks.download()
    assert networks.SFACE.read() == CONTENT


def test_a_named_folder_forbids_downloads(hub, monkeypatch, tmp_path):
    monkeypatch.setenv("FACEPRIOR_MODELS", str(tmp_path / "mine"))
    with pytest.raises(InputError, match="FACEPRIOR_MODELS"):
        networks.download()
    assert not hub.asked
