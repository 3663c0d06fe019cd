import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceprior.base.errors import InputError
from faceprior.data.tables import read_table, text, write_csv

names = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=8)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_csv(
        tmp_path / "t.csv", ["=a", "b"], [["=1+1", -2.5], ["@x", "-60"], [" +y", None], ["\tz", "-1+2"]]
    )
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=a", "b"],
            ["'=1+1", "-2.5"],
            ["'@x", "-60"],
            ["' +y", ""],
            ["'\tz", "'-1+2"],
        ]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def rows():
        yield [1]
        raise OSError(28, "No space left on device")

    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(InputError, match="No space"):
        write_csv(tmp_path / "t.csv", ["a"], rows())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@settings(max_examples=60)
@given(st.lists(st.tuples(names, names), max_size=5), st.sampled_from(["", "=", "'", "'=", "-"]))
def test_what_is_written_is_read_back(tmp_path_factory, rows, prefix):
    rows = [[f"{prefix}p{text(path)}p", f"i{text(identity)}i"] for path, identity in rows]
    file = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(file, ["path", "identity"], rows)
    assert [[text(cell) for cell in cells] for _, cells in read_table(file).rows()] == rows
