import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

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


@pytest.mark.parametrize("tag", range(10))
def test_every_orientation_agrees_with_pillows(portrait, tag):
    exif = Image.Exif()
    exif[ORIENTATION] = tag
    content = saved(portrait, "PNG", exif=exif.tobytes())
    assert difference(read_photo(content), ImageOps.exif_transpose(Image.open(io.BytesIO(content)))) == 0


def exif_block(*entries):
    """Entries of (tag, type, count, four bytes), written as they are."""
    body = b"".join(struct.pack(">HHI4s", *entry) for entry in entries)
    return b"Exif\0\0MM\0*\0\0\0\x08" + struct.pack(">H", len(entries)) + body + bytes(4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "odd",
    [
        (0x011A, 2, 3, b"72"),
        (0x0128, 2, 4, b"inch"),
        (0x0213, 7, 4, b"abcd"),
        (0x8769, 2, 2, b"x"),
        (0x8825, 4, 1, b"\xff" * 4),
    ],
)
def test_odd_exif_is_no_damage(portrait, kind, odd):
    content = saved(
        portrait.rotate(90, expand=True), kind, exif=exif_block((ORIENTATION, 3, 1, b"\0\6"), odd)
    )
    assert difference(read_photo(content), portrait) < 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("exif", [b"Exif\0\0no TIFF header", exif_block((ORIENTATION, 2, 3, b"up"))])
def test_exif_that_says_nothing_leaves_the_photo_as_it_is(portrait, kind, exif):
    assert difference(read_photo(saved(portrait, kind, exif=exif)), portrait) < 2


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# The same profile with its red and blue primaries exchanged, as in the tests of browsers.
SWAPPED = SRGB.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")


@pytest.fixture(scope="module")
def tinted(portrait):
    return np.array(portrait) // np.uint8([1, 2, 3])


@pytest.mark.parametrize(
    ("kind", "mode"),
    [*((kind, "RGB") for kind in ["JPEG", "WEBP", "TIFF", "HEIF"]), ("PNG", "RGBA"), ("PNG", "P")],
)
def test_a_colour_profile_is_applied(tinted, kind, mode):
    image = Image.fromarray(tinted[..., ::-1]).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert difference(read_photo(saved(image, kind, icc_profile=SWAPPED)), tinted) < 2


@pytest.mark.parametrize(
    ("profile", "mode"), [(SRGB, "RGB"), (SWAPPED[:200], "RGB"), (SWAPPED, "L")], ids=range(3)
)
def test_a_profile_that_is_srgb_or_unusable_changes_nothing(tinted, profile, mode):
    image = Image.fromarray(tinted).convert(mode)
    assert difference(read_photo(saved(image, "PNG", icc_profile=profile)), image.convert("RGB")) == 0


def test_arrays_give_the_same_photo(tinted):
    opaque = np.dstack([tinted, np.full(tinted.shape[:2], 255, np.uint8)])
    for array in (tinted, tinted / 255, tinted.astype(np.float32), tinted.astype(int), opaque, opaque / 255):
        assert difference(read_photo(array), tinted) == 0
    grey = tinted[..., :1]
    for array in (grey, grey[..., 0], grey.astype(np.uint16) * 257):
        assert difference(read_photo(array), grey) == 0


@pytest.mark.parametrize(
    "array",
    [
        np.zeros(128),
        np.zeros((3, 50, 50)),
        np.zeros((0, 5)),
        np.full((9, 9), -0.5),
        np.full((9, 9), np.nan),
        None,
    ],
)
def test_an_array_that_is_no_photo_is_refused(array):
    with pytest.raises(InputError, match=r"shape|levels"):
        read_photo(array)


def test_a_pillow_image_is_read_as_its_file_is_and_left_alone(portrait):
    content = saved(portrait.rotate(90, expand=True), "JPEG", exif=exif_block((ORIENTATION, 3, 1, b"\0\6")))
    image = Image.open(io.BytesIO(content))
    assert difference(read_photo(image), read_photo(content).pixels) == 0
    read_photo(image, side=50)
    assert (image.size, image.getexif()[ORIENTATION]) == ((400, 320), 6)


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


@settings(max_examples=150)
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
