"""Where FacePrior keeps files, and how it writes them."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from faceprior.base.errors import InputError


def cache_folder() -> Path:
    """The home of everything that can be computed again."""
    return Path(os.environ.get("FACEPRIOR_CACHE") or platformdirs.user_cache_path("faceprior"))


def data_folder() -> Path:
    """The home of downloaded models and datasets."""
    return platformdirs.user_data_path("faceprior")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place, or free some space."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()
