import pytest

from faceprior.base.errors import InputError
from faceprior.data.pairs import load_pairs


@pytest.fixture
def read(tmp_path, listing):
    def pairs(content, name="pairs.csv"):
        (tmp_path / name).write_bytes(content.encode())
        paths = [
            "img/Ann_B/Ann_B_0001.jpg",
            "img/Ann_B/Ann_B_0002.png",
            "img/Bob/Bob_0001.jpg",
            "x/1.jpg",
            "y/1.jpg",
        ]
        return load_pairs(tmp_path / name, listing(*paths))

    return pairs


@pytest.mark.parametrize("top", ["1\t1\n", "\ufeff1\r\n\r\n", ""])
def test_lfw_pairs(read, top):
    pairs = read(f"{top}Ann_B\t1\t2\nAnn_B 2 Bob 1\nEve\t1\tBob\t1\n", "pairs.txt")
    assert (list(pairs.rows_a), list(pairs.rows_b)) == ([0, 1, -1], [1, 2, 2])
    assert list(pairs.same) == [True, False, False]
    assert pairs.a == ["img/Ann_B/Ann_B_0001.jpg", "img/Ann_B/Ann_B_0002.png", "Eve/Eve_0001.jpg"]


def test_csv_keeps_its_text_and_order(read):
    pairs = read(
        "\ufeffSame;B;A\n\nTRUE;x\\1.jpg;./Y/1.JPG\nno;Bob_0001.jpg;/data/faces/x/1.jpg\n0e+00;z/1.jpg;y/1.jpg"
    )
    assert (list(pairs.rows_a), list(pairs.rows_b)) == ([4, 3, 4], [3, 2, -1])
    assert (pairs.b[0], list(pairs.same)) == ("x\\1.jpg", [True, False, False])


def test_same_is_optional(read):
    assert read("a,b\nx/1.jpg,y/1.jpg").same is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1.jpg,x/1.jpg", "fits several images"),
        ("a,b\np.jpg,q.jpg", "None of the images"),
        ("a,b,same\nx/1.jpg,y/1.jpg,maybe", "line 2: 'maybe'"),
        ("a,b\nx/1.jpg,", "line 2: a pair needs two images"),
        ("x/1.jpg,y/1.jpg", "no columns 'a' and 'b'"),
        ("a,b\n", "must list from 1"),
        ("10 300\nAnn_B one 2", "line 2: this is no pair"),
    ],
)
def test_unusable_pairs_get_one_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
