import shutil
import tarfile
import zipfile

import pytest

from faceprior.base.errors import InputError
from faceprior.base.steps import stepwise
from faceprior.data.loading import load_dataset

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEPRIOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_reads_as_its_folder(photos, tmp_path, cache, kind):
    root = photos("a.png", "é.png")
    (root / "labels.csv").write_text("path,identity\na.png,ann\né.png,eve", encoding="utf-8")
    archive = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "faces")
    for dataset in (load_dataset(archive), load_dataset(archive)):
        assert (list(dataset.paths), list(dataset.identities)) == (["a.png", "é.png"], ["ann", "eve"])
        assert dataset.source == archive
        assert dataset.file(1).is_file() and dataset.file(1).is_relative_to(cache)


def test_names_from_other_systems(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"JosXX/1.png": PNG, "bob\\1.png": PNG, "__MACOSX/._x": b""})
    archive.write_bytes(archive.read_bytes().replace(b"JosXX", "José".encode()))  # UTF-8, without the flag
    assert sorted(load_dataset(archive, purpose="identify").identities) == ["José", "bob"]


@pytest.mark.parametrize("name", ["../out.png", "a/../../../../../out.png", "..\\out.png"])
def test_nothing_is_written_outside(tmp_path, name):
    with pytest.raises(InputError, match="outside its folder"):
        load_dataset(zipped(tmp_path / "a.zip", {"ann/1.png": PNG, name: PNG}))
    assert not list(tmp_path.rglob("*.png"))


def test_links_and_absolute_paths_stay_inside(photos, tmp_path, cache):
    photo = photos("1.png") / "1.png"
    with tarfile.open(tmp_path / "a.tar", "w") as archive, photo.open("rb") as content:
        link = tarfile.TarInfo("ann")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        for name in ("ann/out.png", f"{tmp_path}/out.png"):
            entry = archive.gettarinfo(photo)
            entry.name = name
            content.seek(0)
            archive.addfile(entry, content)
    load_dataset(tmp_path / "a.tar", purpose="score")
    assert not (tmp_path / "out.png").exists()
    assert len(list(cache.rglob("out.png"))) == 2


def test_photos_hidden_by_damage_are_not_lost_in_silence(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"ann/1.png": PNG, "bob/1.png": PNG, "cy/1.png": PNG})
    content = bytearray(archive.read_bytes())
    content[content.index(b"PK\x01\x02") + 33] = 1  # the first entry's comment now takes in the others
    archive.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load_dataset(archive)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_unpacking_has_a_limit(photos, tmp_path, cache, monkeypatch, kind):
    monkeypatch.setattr("faceprior.data.readers.archives._ALWAYS_ALLOWED_BYTES", 1000)
    (photos("ann/1.png") / "ann/2.png").write_bytes(PNG + bytes(10**6))
    with pytest.raises(InputError, match="unpacks to too much"):
        load_dataset(shutil.make_archive(tmp_path / "packed", kind, tmp_path, "faces"))
    assert not list((cache / "archives").iterdir())


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@pytest.mark.parametrize("kept", [0.3, 0.5])
def test_a_cut_archive_is_refused(photos, tmp_path, kind, kept):
    photos(*(f"p{person}/1.png" for person in range(30)))
    archive = tmp_path / shutil.make_archive(tmp_path / "packed", kind, tmp_path, "faces")
    archive.write_bytes(archive.read_bytes()[: int(kept * archive.stat().st_size)])
    with pytest.raises(InputError, match="damaged"):
        load_dataset(archive)


def test_cancelling_leaves_nothing(tmp_path, cache):
    steps = stepwise(load_dataset)(zipped(tmp_path / "a.zip", {"ann/1.png": PNG, "bob/1.png": PNG}))
    next(steps)
    steps.close()
    assert not list((cache / "archives").iterdir())
