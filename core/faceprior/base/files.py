"""Where FacePrior keeps files, and how it writes them."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from faceprior.base.errors import InputError


def cache_folder() -> Path:
    """The home of everything that can be computed again."""
    return Path(os.environ.get("FACEPRIOR_CACHE") or platformdirs.user_cache_path("faceprior"))


def data_folder() -> Path:
    """The home of downloaded models and datasets."""
    return platformdirs.user_data_path("faceprior")


def typed_path(path: str | Path) -> Path:
    """A path with `~` expanded. `Path.expanduser` would fail on a name that only starts with one."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_replaceable(path: Path) -> None:
    """Only a file may give way to a new one."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or a pipe"
        raise InputError(f"{path} is {kind}. Name a file to write.")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        check_replaceable(Path(path))
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # a private file stays private, where there is one and the disk has modes
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place, or free some space."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()
