"""Unpacking zip and tar files, within limits."""

import hashlib
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Generator
from contextlib import closing
from pathlib import Path, PureWindowsPath
from typing import IO

from faceprior.base.errors import InputError
from faceprior.base.files import cache_folder
from faceprior.base.steps import report
from faceprior.data.limits import MAX_EXPANSION, MAX_FILES, MAX_UNPACKED_BYTES
from faceprior.data.photos import is_clutter

SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz")
_ENTRY_SIGNATURE = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError)
_ALWAYS_ALLOWED_BYTES = 2**28
_UTF8_FLAG = 0x800

Member = tuple[str, int, IO[bytes]]  # name, size and content


def unpack_cached(archive: Path) -> Path:
    """The folder in the cache that holds the files of an archive."""
    status = archive.stat()
    key = hashlib.sha256(repr((str(archive), status.st_size, status.st_mtime_ns)).encode()).hexdigest()
    folder = cache_folder() / "archives" / key[:20]
    if not folder.is_dir():
        unpack(archive, folder)
    return folder


def unpack(archive: Path, folder: Path) -> None:
    """Make `folder`, whole or not at all, from the ordinary files of an archive."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            draft = Path(scratch, "files")
            draft.mkdir()
            _write_members(archive, draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # else another copy of FacePrior was quicker
                    raise
    except InputError:
        raise
    except RuntimeError as error:  # how zipfile refuses a password or an unknown compression
        cause = "needs a password" if "password" in str(error) else "uses an unknown compression"
        raise InputError(f"{archive} {cause}. Unpack it yourself and open the folder.") from None
    except _DAMAGE:
        raise InputError(f"{archive} is damaged, or is no zip or tar file. Get it again.") from None
    except OSError as error:
        raise InputError(
            f"Cannot unpack {archive} into {folder.parent}: {error.strerror or error}. "
            "Check the archive and the free space, or unpack it yourself and open the folder."
        ) from None


def _write_members(archive: Path, folder: Path) -> None:
    total = 0
    with closing(_zip_members(archive) if zipfile.is_zipfile(archive) else _tar_members(archive)) as members:
        for count, (name, size, content) in enumerate(members):
            total += size
            _check_size(archive, count + 1, total)
            path = PureWindowsPath(name)  # splits at both kinds of slash, and knows drives
            parts = path.parts[bool(path.anchor) :]
            target = folder.joinpath(*parts)
            if ".." in parts or not target.is_relative_to(folder):
                raise InputError(f"{archive} has a file outside its folder ({name!r}). Pack it again.")
            if parts and not any(map(is_clutter, parts)):
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
            if count % 20 == 0:
                report("Unpacking", count)


def _check_size(archive: Path, files: int, size: int) -> None:
    room = min(MAX_UNPACKED_BYTES, _ALWAYS_ALLOWED_BYTES + MAX_EXPANSION * archive.stat().st_size)
    if size > room or files > MAX_FILES:
        raise InputError(f"{archive} unpacks to too much. Unpack it yourself and open the folder.")


def zip_entries(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """One damaged length can turn the rest of the directory into a comment, which zipfile does not notice."""
    entries = archive.infolist()
    if any(_ENTRY_SIGNATURE in entry.comment for entry in entries):
        raise zipfile.BadZipFile
    return entries


def _zip_members(archive: Path) -> Generator[Member, None, None]:
    with zipfile.ZipFile(archive) as opened:
        entries = zip_entries(opened)
        _check_size(archive, len(entries), sum(entry.file_size for entry in entries))
        for entry in entries:
            if not entry.filename.endswith(("/", "\\")):
                with opened.open(entry) as content:
                    yield _zip_name(entry), entry.file_size, content


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without saying so, and zipfile then reads them as code page 437."""
    if entry.flag_bits & _UTF8_FLAG or entry.create_system == 0:
        return entry.filename
    return entry.filename.encode("cp437").decode(errors="backslashreplace").replace("\\x", "%")


def _tar_members(archive: Path) -> Generator[Member, None, None]:
    with tarfile.open(archive) as opened:
        for entry in opened:
            if entry.isfile() and (content := opened.extractfile(entry)):
                yield entry.name, entry.size, content
        # tarfile takes a cut or a bad header for the end, where only blocks of zeros should follow.
        rest = opened.fileobj.read(2**20) if opened.fileobj else b""
        if not rest or any(rest):
            raise tarfile.ReadError
