import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from faceprior.base.errors import InputError
from faceprior.faces.photo import read_photo

pillow_heif.register_heif_opener()
ORIENTATION = 0x0112
pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::RuntimeWarning"
)  # Pillow's, on odd files


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def deep(image, scale, dtype=np.uint16):
    return Image.fromarray((np.array(image.convert("L"), float) * scale).astype(dtype))


KINDS = {
    **{
        kind: lambda image, kind=kind: saved(image, kind)
        for kind in ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "HEIF"]
    },
    "PGM": lambda image: saved(image.convert("L"), "PPM"),
    "progressive": lambda image: saved(image, "JPEG", progressive=True),
    "MPO": lambda image: saved(image, "MPO", save_all=True, append_images=[image.rotate(90)]),
    "animated": lambda image: saved(image, "GIF", save_all=True, append_images=[image.rotate(90)]),
    "CMYK JPEG": lambda image: saved(image.convert("CMYK"), "JPEG"),
    "CMYK TIFF": lambda image: saved(image.convert("CMYK"), "TIFF"),
    "palette": lambda image: saved(image.quantize(), "PNG"),
    "alpha": lambda image: saved(image.convert("RGBA"), "PNG"),
    "grey alpha": lambda image: saved(image.convert("LA"), "PNG"),
    "16-bit PNG": lambda image: saved(deep(image, 257), "PNG"),
    "16-bit PGM": lambda image: saved(deep(image, 257), "PPM"),
    "big-endian TIFF": lambda image: saved(deep(image, 257, ">u2"), "TIFF"),
    "12 bits in 16": lambda image: saved(deep(image, 16), "TIFF"),
    "float": lambda image: saved(deep(image, 1 / 255, np.float32), "TIFF"),
    "damaged EXIF": lambda image: saved(image, "JPEG", exif=b"Exif\0\0MM\0*\0\0\0\x08\xff\xff\x01"),
}


def difference(photo, image):
    assert photo.pixels.dtype == np.uint8
    return abs(photo.pixels - np.array(image, float)).mean()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_the_same_pixels(portrait, kind):
    assert difference(read_photo(KINDS[kind](portrait)), portrait) < 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF"])
@pytest.mark.parametrize(("tag", "angle"), [(3, 180), (6, 90), (8, 270)])
def test_exif_rotation_is_applied_once(portrait, kind, tag, angle):
    exif = Image.Exif()
    exif[ORIENTATION] = tag
    content = saved(portrait.rotate(angle, expand=True), kind, exif=exif.tobytes())
    assert difference(read_photo(content), portrait) < 2


def test_what_is_transparent_stays_hidden(portrait):
    hidden = portrait.convert("RGBA")
    hidden.putalpha(0)
    assert (read_photo(saved(hidden, "PNG")).pixels == 255).all()


def test_the_name_does_not_matter(portrait, tmp_path):
    path = tmp_path / "José 顔.jpg"
    path.write_bytes(saved(portrait, "PNG"))
    assert difference(read_photo(path), portrait) == 0


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_large_photo_is_reduced(portrait, kind):
    assert read_photo(saved(portrait, kind), side=100).pixels.shape == (100, 80, 3)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"MPO", "animated"}))
def test_a_truncated_file_is_refused(portrait, kind):
    content = KINDS[kind](portrait)
    with pytest.raises(InputError, match=r"cut short|not a readable photo"):
        read_photo(content[: len(content) * 2 // 3])


@pytest.mark.parametrize("side", [16_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    content = bytearray(saved(Image.new("L", (1, 1)), "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(InputError, match="250 megapixels"):
        read_photo(bytes(content))


def test_a_message_names_the_file(tmp_path):
    (tmp_path / "notes.jpg").write_text("no photo")
    (tmp_path / "empty.jpg").touch()
    for path in (tmp_path / "notes.jpg", tmp_path / "empty.jpg", tmp_path / "missing.jpg", tmp_path):
        with pytest.raises(InputError, match=path.name):
            read_photo(path)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "GIF", "MPO", "PGM"]), st.integers(0, 400), st.integers(0, 255)
)
def test_a_damaged_byte_gives_a_photo_or_a_message(orl, kind, place, value):
    content = bytearray(KINDS[kind](Image.fromarray(orl())))
    content[place] = value
    try:
        assert read_photo(bytes(content)).pixels.shape[2] == 3
    except InputError as error:
        assert "\n" not in str(error)
