import json
import shutil
import tracemalloc
import zipfile
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.data.loading import load_dataset
from faceprior.io import storage
from faceprior.io.archive import DOCUMENT
from faceprior.models.registry import METHODS
from faceprior.models.scorers import Remainder
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior.verification.verifier import load_model

ON_FEATURES = (
    *("prior", "prior-paper", "jb", "bjb-pow", "cosine", "mixplda", "ladf"),  # one for each kind of record
)
NOT_KEPT = {"Dataset.features", "Study.changes"}


@pytest.fixture(scope="module")
def study(embeddings):
    assert set(ON_FEATURES) <= METHODS.keys()
    return run(run(Study.of_data(embeddings)).trained(Settings(methods=ON_FEATURES, n_components=2)))


@pytest.fixture(scope="module")
def model_file(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "prior.fpmodel"
    study.runs[0].verifiers["prior"].save(path)
    return path


def document_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read(DOCUMENT))


def rewritten(path, document):
    """A copy of the file with another document, as an object or as text."""
    copy = path.with_name("rewritten")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as new:
        new.writestr(DOCUMENT, document if isinstance(document, str) else json.dumps(document))
        for name in set(old.namelist()) - {DOCUMENT}:
            new.writestr(name, old.read(name))
    return copy


def flattened(thing):
    """Every public field at any depth, in a form that NumPy can compare."""
    if is_dataclass(thing):
        names = {f"{type(thing).__name__}.{field.name}": field.name for field in fields(thing)}
        kept = {key: name for key, name in names.items() if key not in NOT_KEPT and name[0] != "_"}
        return {key: flattened(vars(thing)[name]) for key, name in kept.items()}
    if isinstance(thing, dict):
        return {key: flattened(item) for key, item in thing.items()}
    return [flattened(item) for item in thing] if isinstance(thing, list | tuple) else thing


def test_a_study_is_whole_after_saving(study, tmp_path):
    study.save(tmp_path / "study")
    np.testing.assert_equal(flattened(Study.open(tmp_path / "study")), flattened(study))


def records_in(value):
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from records_in(part)


def test_no_key_of_a_model_can_be_renamed_in_silence(model_file):
    document = document_of(model_file)
    document["content"]["diagnostics"] = None
    assert load_model(rewritten(model_file, document)).method == "prior"
    for record in list(records_in(document["content"])):
        for key in list(record):
            record["renamed"] = record.pop(key)
            with pytest.raises(InputError, match="is damaged: at '"):
                load_model(rewritten(model_file, document))
            record[key] = record.pop("renamed")


def test_arrays_that_do_not_fit_together_are_named(model_file):
    document = document_of(model_file)
    front_end = next(record for record in records_in(document) if "centre" in record)
    front_end["centre"] = document["content"]["calibration"]["levels"]
    with pytest.raises(InputError, match="'centre' has a size of 129"):
        load_model(rewritten(model_file, document))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("content", ["null", "{}", "[" * 100_000 + "]" * 100_000, '{"dict": null}'], ids=len)
def test_a_null_or_deeply_nested_document_gets_one_line(model_file, version, content):
    for text in (content, f'{{"format": {version}, "kind": "model", "methods": [], "content": {content}}}'):
        with pytest.raises(InputError, match="damaged"):
            load_model(rewritten(model_file, text))


def test_millions_of_tiny_values_are_refused_before_they_are_parsed(model_file, monkeypatch):
    swollen = rewritten(model_file, "[" + "{}," * 1_500_000 + "{}]")
    monkeypatch.setattr(json, "loads", lambda text: pytest.fail("It was parsed."))
    with pytest.raises(InputError, match="damaged"):
        load_model(swollen)


@pytest.mark.parametrize("member", [DOCUMENT, "0.npy"])
def test_a_swollen_file_is_refused_before_it_is_unpacked(tmp_path, member):
    with zipfile.ZipFile(tmp_path / "swollen", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(member, "w") as swollen:
            for _ in range(200):
                swollen.write(bytes(2**20))
        if member != DOCUMENT:
            archive.writestr(DOCUMENT, "{}")
    tracemalloc.start()
    with pytest.raises(InputError, match="would unpack to 210 MB"):
        load_model(tmp_path / "swollen")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


@pytest.mark.parametrize("version", [1, 2])
def test_an_unknown_method_is_named(model_file, version):
    document = document_of(model_file) | {"format": version, "methods": ["novel"]}
    document["content"]["method"] = "novel"
    with pytest.raises(InputError, match="method 'novel'"):
        load_model(rewritten(model_file, document))


def test_a_model_whose_features_have_changed_is_refused(model_file):
    document = document_of(model_file)
    document["content"]["pipeline"] = {"features": "lbp", "aligner": "none", "version": "lbp 0, none 1"}
    verifier = load_model(rewritten(model_file, document))
    with pytest.raises(InputError, match="'lbp 0, none 1', and this FacePrior makes 'lbp 1, none 1'"):
        _ = verifier.pipeline


def test_unnamed_features_of_another_file_are_never_taken_in_silence(model_file, embeddings):
    verifier, own = load_model(model_file), load_dataset(embeddings)

    def other(vectors):
        return replace(own, features=replace(own.features, vectors=vectors))

    assert verifier.check_features(own) is None
    assert "only if they were made just as those in embeddings.npz" in verifier.check_features(
        other(own.features.vectors[:, ::-1])
    )
    with pytest.raises(InputError, match="they are other features"):
        verifier.check_features(other(own.features.vectors * 10))


def test_a_project_folder_can_be_moved_or_copied(embeddings, tmp_path):
    (tmp_path / "project/data").mkdir(parents=True)
    source = shutil.copy(embeddings, tmp_path / "project/data")
    run(Study.of_data(source)).save(tmp_path / "project/study")
    shutil.copytree(tmp_path / "project", tmp_path / "copy")
    assert Study.open(tmp_path / "copy/study").dataset.source == str(tmp_path / "copy/data/embeddings.npz")
    alone = Study.open(shutil.copy(tmp_path / "project/study", tmp_path)).dataset
    assert (alone.source, alone.root) == (source, str(tmp_path / "project/data"))


@given(place=st.floats(0, 0.999), cut=st.booleans())
def test_damage_gives_one_line_or_changes_nothing(study, model_file, place, cut):
    content, path = bytearray(model_file.read_bytes()), model_file.with_name("damaged")
    at = int(place * len(content))
    content[at] ^= 0x10
    path.write_bytes(content[:at] if cut else content)
    X = study.dataset.described.vectors
    try:
        scores = load_model(path).scorer.score_pairs(X, X[::-1])
    except InputError as error:
        assert "damaged" in str(error) or "would unpack" in str(error)
    else:
        np.testing.assert_array_equal(scores, load_model(model_file).scorer.score_pairs(X, X[::-1]))


def test_a_newer_file_and_the_wrong_kind_are_named(model_file):
    with pytest.raises(InputError, match="newer FacePrior"):
        load_model(rewritten(model_file, {"format": storage.FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="holds a model, not a study"):
        Study.open(model_file)
    assert storage.kind_of(model_file) == "model"


def test_a_compact_file_is_small_and_close(model_file, tmp_path):
    axes = np.random.default_rng(0).normal(size=(5000, 40)).astype(np.float32)
    replace(load_model(model_file), scorer=Remainder(axes[:, 0], axes)).save(
        tmp_path / "compact", compact=True
    )
    assert (tmp_path / "compact").stat().st_size < axes.nbytes / 2.5
    np.testing.assert_allclose(load_model(tmp_path / "compact").scorer.axes, axes, atol=0.02)


@pytest.mark.parametrize("on_grid", [True, False])
def test_a_long_projection_loses_nothing_and_is_halved_where_it_can_be(model_file, tmp_path, on_grid):
    axes = np.random.default_rng(0).normal(size=(5000, 40)).astype(np.float32)
    axes = np.rint(axes * 1024) / 1024 if on_grid else axes
    replace(load_model(model_file), scorer=Remainder(axes[:, 0], axes)).save(tmp_path / "model")
    assert ((tmp_path / "model").stat().st_size < 0.65 * axes.nbytes) == on_grid
    np.testing.assert_array_equal(load_model(tmp_path / "model").scorer.axes, axes, strict=True)
