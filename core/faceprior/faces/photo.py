"""Decode a photo of any ordinary kind into upright 8-bit RGB."""

import io
import struct
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError

MAX_PIXELS = 250_000_000
MAX_BYTES = 1_000_000_000
WORKING_SIDE = 2000
_FORMATS = ["JPEG", "PNG", "PPM", "BMP", "GIF", "WEBP", "TIFF"]
_TOO_LARGE = f"The photo has over {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, IndexError, struct.error)

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit refuses a 200-megapixel phone photo
warnings.filterwarnings("ignore", module=r"PIL\.")  # of odd metadata, which does not change the pixels


@dataclass(frozen=True, eq=False)
class Photo:
    """`pixels` is (h, w, 3) uint8 RGB. Every coordinate refers to it, and not to the file's own size."""

    pixels: Array


def read_photo(source: str | Path | bytes, side: int = WORKING_SIDE) -> Photo:
    """The photo in a file or in its bytes, told by content and turned as its EXIF tag says.

    A large photo is reduced by a whole factor that leaves its longer side at least `side` pixels.
    """
    if isinstance(source, bytes):
        return _decode(source, side)
    try:
        return _decode(read_content(Path(source)), side)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def read_content(path: Path) -> bytes:
    """The bytes of a file that may be a photo."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"The file is over {MAX_BYTES // 10**9} GB. Choose a smaller photo.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror or error}. Check the path and its permissions.") from None


def _decode(content: bytes, side: int) -> Photo:
    try:
        image = _open(content)
        if image.width * image.height > MAX_PIXELS:
            raise InputError(_TOO_LARGE)
        factor = max(1, max(image.size) // side)
        image.draft("RGB", (max(1, image.width // factor), max(1, image.height // factor)))
        ImageOps.exif_transpose(image, in_place=True)
        image = _to_rgb(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise InputError(
            "The file is not a readable photo. Use JPEG, PNG, HEIC, WebP, TIFF, BMP, GIF or PGM."
        ) from None
    except _DAMAGE:
        raise InputError("The photo is cut short or damaged. Copy or export it again.") from None
    factor = max(image.size) // side
    return Photo(np.asarray(image.reduce(factor) if factor > 1 else image))


def _open(content: bytes) -> Image.Image:
    formats = _FORMATS
    if content[4:8] == b"ftyp":  # the HEIF plugin is slow to import
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ["AVIF", "HEIF"]
    return Image.open(io.BytesIO(content), formats=formats)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Deep grey often fills only part of its range, such as 12 bits of 16.
        levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        white = max(levels.max(), 1) if image.mode == "F" else 2 ** int(max(levels.max(), 1)).bit_length() - 1
        image = Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
