import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset, FeatureSet, Skipped
from faceprior.data.layout import Layout
from faceprior.data.loading import load_dataset
from faceprior.data.pairs import load_pairs

X = np.array([[0.5, -1.25], [2.0, 0.125], [-3.5, 4.0]], np.float32)


NAMES = ["001", "001", "bob"]


def extracted(found, condition="pose"):
    found = np.array(found)
    rows = np.arange(len(found))
    features = np.random.default_rng(0).random((len(found), 3), np.float32) * found[:, None]
    paths, identities = (np.array([f"{'é' * row}{row}{end}" for row in rows]) for end in (".png", ""))
    skipped = tuple(Skipped(str(path), "No face") for path in paths[~found])
    conditions = {condition: (rows % 2).astype(str)}
    described = FeatureSet(
        features, -features, "lbp", "yunet", lengths=features[:, 0], version="lbp 1, yunet 1"
    )
    return Dataset(
        "/a.zip", "/root", paths, identities, conditions, skipped, described, found, faces=rows + 2
    )


@pytest.mark.parametrize(
    "table",
    [
        "identity,f0,f1\n001,0.5,-1.25\n001,2,0.125\nbob,-3.5,4",
        "Person;F1;F2\n001;0,5;-1,25\n001;2;0,125\nbob;-3,5;4",
        ",1,0,label\n0,-1.25,0.5,001\n1,0.125,2,001\n2,4,-3.5,bob",
        "name,width,height\n001,5e-1,−1.25\n001,2,0.125\nbob,-3.5,4",
        "001,0.5,-1.25\n001,2,0.125\nbob,-3.5,4",
        'name,embedding\n001,"[0.5, -1.25]"\n001,"[2, 0.125]"\nbob,[-3.5  4.]',
        "identity,embedding\ndb/001/1.jpg,[0.5 -1.25]\ndb/001/2.jpg,[2 0.125]\ndb/bob/1.jpg,[-3.5 4]",
        'who;v\n001;c(0.5, -1.25)\n001;"tensor([[2.,\n 0.125]], dtype=torch.float32)"\n'
        "bob;[np.float32(-3.5), np.float32(4)]",
        '"","who","V1","V2"\n"1","001",0.5,-1.25\n"2","001",2,0.125\n"3","bob",-3.5,4',
        '"id" "V1" "V2"\n"1" "001" 0.5 -1.25\n"2" "001" 2 0.125\n"3" "bob" -3.5 4',
        ",0,1\n001,0.5,-1.25\n001,2,0.125\nbob,-3.5,4",
        "Unnamed: 0,class,x0,y0\n5,001,0.5,-1.25\n9,001,2,0.125\n2,bob,-3.5,4",
        "001,0.5,-1.25,\n001,2,0.125,\nbob,-3.5,4,",
        "#\tperson\tmale\tsmiling\n001\t0.5\t-1.25\n001\t2\t0.125\nbob\t-3.5\t4",
        "0.5 -1.25 001\n2 0.125 001\n-3.5 4 bob",
        "path,f0,f1\n001/a.jpg,0.5,-1.25\n001/b.jpg,2,0.125\nbob/a.jpg,-3.5,4",
    ],
)
def test_tables_of_features(tmp_path, table):
    (tmp_path / "f.csv").write_text(table, encoding="utf-8")
    dataset = load_dataset(tmp_path / "f.csv")
    np.testing.assert_array_equal(dataset.features.vectors, X, strict=True)
    assert (list(dataset.identities), dataset.conditions) == (NAMES, {})


def test_numeric_conditions_are_not_features(tmp_path):
    (tmp_path / "f.csv").write_text("path,identity,pan,e1,e2\na\\1.jpg,7,30,0.5,1\nb.jpg,8,60,,2")
    dataset = load_dataset(tmp_path / "f.csv")
    assert (list(dataset.paths), list(dataset.conditions["pan"])) == (["a/1.jpg", "b.jpg"], ["30", "60"])
    assert (dataset.features.vectors.shape, list(dataset.found)) == ((2, 2), [True, False])
    assert "Read as conditions, and not as features: pan." in dataset.warnings[0]


WIDE = np.random.default_rng(0).normal(size=(12, 4)).round(3)


def wide_table(tmp_path, header, line):
    rows = (
        line.format(row=row, shuffled=row * 7 % 13 * 3, who=row // 3, x=",".join(map(str, values)))
        for row, values in enumerate(WIDE)
    )
    (tmp_path / "f.csv").write_text("\n".join([header, *rows]))
    return tmp_path / "f.csv"


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{row},p{who},{x}"),
        ("", "{shuffled},{who},{x}"),
        ("", "{row}.0,{x},{who}.000000000000000000e+00"),
        (",0,1,2,3,4", "{row},{who},{x}"),
        ("0,1,2,3,4,5", "{row},{x},{who}"),
        ("X,name,eye,nose,mouth,chin", "{row},p{who},{x}"),
        ("name,counter,eye,nose,mouth,chin", "p{who},{shuffled},{x}"),
        ("identity,f0,f1,f2,f3,f4", "{who},{row},{x}"),
        ("index,identity,x0,y0,x1,y1", "{row},Sum{who},{x}"),
        ("index,0,1,2,3,0", "{row},{x},{who}"),
        (",0,0,1,2,3", "{row},p{who},{x}"),
        ("column_1,column_2,column_3,column_4,column_5,column_6", "{row},{x},{who}"),
        ("name,f0,f1,f2,f3,f4", "p{who},{x},{who}"),
        ("name,fold1,fold2,f0,f1,f2,f3", "p{who},{who},1,{x}"),
        ("id,label,p_0_x,p_0_y,p_1_x,p_1_y", "{row},{who},{x}"),
    ],
)
def test_an_index_or_a_label_is_never_a_feature(tmp_path, header, line):
    dataset = load_dataset(wide_table(tmp_path, header, line))
    np.testing.assert_allclose(dataset.features.vectors, WIDE, 1e-6)
    assert len(set(dataset.identities)) == 4 and len(dataset.warnings) == 1


def test_the_other_columns_of_deepface_are_no_people(tmp_path):
    file = wide_table(
        tmp_path, "identity,hash,embedding,target_x", 'db/p{who}/{row}.jpg,h{row},"[{x}]",{row}'
    )
    file.write_text(re.sub(r'",\d*(\d)$', r'",\1', file.read_text(), flags=re.MULTILINE))
    assert load_dataset(file).identities.tolist() == [f"p{row // 3}" for row in range(12)]


def test_labels_that_do_not_fit_can_be_set_aside(tmp_path, answered):
    np.savez(tmp_path / "f.npz", features=X, identities=NAMES * 2)
    assert len(answered(tmp_path / "f.npz", "one value for each face")) == 3


WHO = np.arange(12) // 3


def test_unnamed_numbers_are_a_guess_at_the_people(tmp_path):
    assert load_dataset(wide_table(tmp_path, "", "{who},{x}")).guessed == "column 1"
    assert not load_dataset(wide_table(tmp_path, "", "p{who},{x}")).guessed


def test_an_index_that_starts_again_names_nobody(tmp_path):
    rows = (f"{row % 6},p{row // 3}/{row}.jpg,{x},{y}" for row, (x, y) in enumerate(WIDE[:, :2]))
    (tmp_path / "f.csv").write_text("\n".join([",path,0,1", *rows]))
    assert load_dataset(tmp_path / "f.csv").identities.tolist() == [f"p{who}" for who in WHO]


def test_pandas_repeated_names_are_one_family(tmp_path):
    dataset = load_dataset(wide_table(tmp_path, "name,x,y,x.1,y.1", "p{who},{x}"))
    np.testing.assert_allclose(dataset.features.vectors, WIDE, 1e-6)


def test_named_features_of_absent_photos_are_offered(tmp_path, answered):
    dataset = answered(wide_table(tmp_path, "path,eye,nose,lip,chin", "p{who}/{row}.jpg,{x}"), "None of the")
    np.testing.assert_allclose(dataset.features.vectors, WIDE, 1e-6)


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("identity,box1,box2,e1,e2,e3,e4", "{who},.5,.5,{x}", "box1:box2; e1:e4"),
        ("identity,box,e1,e2,e3,e4", '{who},"[1, 2]",{x}', "4 columns of numbers, and lists in box"),
        ("identity,box,vector", '{who},"[1, 2]","[{x}]"', r"box \(2 numbers\), vector \(4 numbers\)"),
        ("name,taken,eye,nose,lip,chin", "p{who},{row}.5,{x}", "It has taken, which .* as a time does"),
        ("name,eye,nose,lip,chin,taken", "p{who},{x},170000000{who}.5", "It has taken, which"),
        ("", "p{who},{row}.5,{x}", "It has column 2, which"),
    ],
)
def test_doubtful_columns_are_asked_about(tmp_path, answered, header, line, message):
    dataset = answered(wide_table(tmp_path, header, line), message)
    np.testing.assert_allclose(dataset.features.vectors, WIDE, 1e-6)


def test_whole_numbers_alone_are_asked_about(tmp_path, answered):
    pixels = np.random.default_rng(0).integers(256, size=(12, 5))
    np.savetxt(tmp_path / "f.csv", np.c_[pixels, np.arange(12) // 3], "%d", ",")
    np.testing.assert_array_equal(answered(tmp_path / "f.csv", "whole numbers").features.vectors, pixels)


@pytest.mark.parametrize("columns", ["x0,x1", "X*", "2, 4", "x0:x0,column 4", "x0-x0,4..4"])
def test_the_user_states_the_columns(tmp_path, answered, columns):
    file = wide_table(tmp_path, "identity,x0,y0,x1,y1", "{who},{x}")
    np.testing.assert_allclose(
        load_dataset(file, Layout(columns=columns)).features.vectors, WIDE[:, ::2], 1e-6
    )
    assert len(answered(file, "no column 'z'; its columns are identity, x0", columns="z")) == 12


def test_a_list_may_be_of_any_length(tmp_path):
    vector = np.arange(20_000) / 8
    (tmp_path / "f.csv").write_text("identity,lbp\n" + f'Sum,"{vector.tolist()}"\n' * 2)
    np.testing.assert_array_equal(load_dataset(tmp_path / "f.csv").features.vectors[1], vector)


def test_pixels_between_spaces_are_a_list(tmp_path):
    (tmp_path / "f.csv").write_text("emotion,pixels,subject\n0,1 2 3 4,ann\n1,5 6 7 8,bob")
    assert load_dataset(tmp_path / "f.csv").features.vectors.tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]


def test_a_row_of_sums_is_refused(tmp_path):
    file = wide_table(tmp_path, "identity,a,b,c,d", "{who},{x}")
    file.write_text(f"{file.read_text()}\nSumme,{','.join(map(str, WIDE.sum(axis=0)))}")
    with pytest.raises(InputError, match="line 14: this row is the sum"):
        load_dataset(file)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ann,1,two", "line 3: 'two' is not a number"),
        ('ann,"1,234",2', "line 3: '1,234' is not a number"),
    ],
)
def test_doubtful_rows_name_their_line(tmp_path, rows, message):
    (tmp_path / "f.csv").write_text(f"identity,f0,f1\nann,0.5,1\n{rows}")
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path / "f.csv")


@settings(max_examples=300)
@given(
    st.sampled_from(["", "path,identity\n", "identity,f0,f1\n", "a,b,same\n", "2 1\n", "name,embedding\n"]),
    st.lists(st.sampled_from([*',,,\n\n;\t" /\0[]', "0.5", "1", "a", "0.png", "nan", "name", "²"])).map(
        "".join
    ),
)
def test_any_table_gives_a_result_or_one_line(tmp_path_factory, header, body):
    file = tmp_path_factory.mktemp("table") / "t.csv"
    file.write_text(header + body, encoding="utf-8")
    with suppress(InputError):
        dataset = load_dataset(file)
        assert (
            len(dataset.features.vectors) == len(dataset.identities) > 0
            and np.isfinite(dataset.features.vectors).all()
        )
    with suppress(InputError):
        pairs = load_pairs(file, extracted([True, True]))
        assert len(pairs.rows_a) == len(pairs.b) > 0
