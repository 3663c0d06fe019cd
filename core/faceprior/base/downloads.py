"""Download a file, with progress, a checksum and a bound on the wait."""

import hashlib
import math
import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import BinaryIO
from urllib.parse import urlsplit

from faceprior.base.errors import InputError
from faceprior.base.files import replacing
from faceprior.base.steps import report

PATIENCE = 4  # seconds without a chunk, whether they go on looking up the host, connecting or reading
CHUNK = 16_384  # bytes
ATTEMPTS = 5  # but a download that has brought nothing is not tried again


class DownloadError(InputError):
    """The server or the connection failed."""


@dataclass(frozen=True)
class _Chunk:
    content: bytes
    start: int
    total: int  # of the file; 0 where the server does not say


def fetch(
    url: str, sha256: str, path: Path, stage: str, *, size: float = math.inf, deadline: float = math.inf
) -> None:
    """Make `path` the file with this checksum, unless it already is. Steps count kilobytes.

    A download that breaks off goes on from where it was. It is given up beyond `size` bytes, and at the
    `deadline`, a time of `time.monotonic`.
    """
    if _checksum(path) == sha256:
        return
    with suppress(OSError):  # writing the draft then says why
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        try:
            with draft.open("wb") as file:
                _download(url, file, stage, size, deadline)
            if _checksum(draft) != sha256:
                raise DownloadError("what came failed its checksum")
        except DownloadError as error:
            host = urlsplit(url).netloc.rpartition("@")[2] or url
            raise DownloadError(f"Could not download {path.name} from {host}: {error}.") from None


def _checksum(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _download(url: str, file: BinaryIO, stage: str, size: float, deadline: float) -> None:
    done = total = 0
    for attempt in range(1, ATTEMPTS + 1):
        try:
            with closing(_chunks(url, done)) as chunks:
                for chunk in chunks:
                    if chunk:
                        file.seek(chunk.start)
                        done, total = chunk.start + file.write(chunk.content), chunk.total
                    report(stage, done // 1000, total // 1000)
                    if done > size:
                        return  # to fail its checksum
                    if time.monotonic() > deadline:
                        raise DownloadError("it came too slowly")
            return
        except DownloadError:
            if not done or time.monotonic() > deadline or attempt == ATTEMPTS:
                raise


def _chunks(url: str, start: int) -> Generator[_Chunk | None, None, None]:
    """The file from `start`, or from 0 where the server insists. None comes ten times a second meanwhile.

    A thread does the waiting, since a look-up or a connection can be neither cancelled nor timed as a whole.
    """
    import requests

    news: SimpleQueue[_Chunk | Exception | None] = SimpleQueue()
    abandoned = Event()

    def transfer() -> None:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        try:
            with requests.get(url, headers=headers, stream=True, timeout=2 * PATIENCE) as response:
                response.raise_for_status()
                place = start if response.status_code == 206 else 0
                total = place + int(response.headers.get("Content-Length", -place))
                for content in response.iter_content(CHUNK):
                    if abandoned.is_set():
                        return
                    news.put(_Chunk(content, place, total))
                    place += len(content)
            news.put(None)
        except Exception as error:  # raised on the caller's thread
            news.put(error)

    Thread(target=transfer, daemon=True).start()
    heard = time.monotonic()
    try:
        while time.monotonic() - heard < PATIENCE:
            try:
                item = news.get(timeout=0.1)
            except Empty:
                yield None
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise DownloadError(_cause(item))
            yield item
            heard = time.monotonic()
        raise DownloadError(f"it sent nothing, or next to nothing, for {PATIENCE} seconds")
    finally:
        abandoned.set()


def _cause(error: BaseException) -> str:
    """The first failure, such as "Connection refused", which the libraries above it wrap several times."""
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"it answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke off"
    proxy = "the proxy failed: " if isinstance(error, requests.exceptions.ProxyError) else ""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return proxy + ((isinstance(error, OSError) and error.strerror) or str(error)).rstrip(".")
