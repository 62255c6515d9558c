import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankviz import RankvizError
from rankviz.photos.finder import PathFinder
from rankviz.photos.label_file import given_labels, parse_labels
from tests.support.photos import levels, paint

CLEAN = [("été/a.jpg", 1.5), ("b, c.jpg", 20.0), ("d.jpg", -3.25)]


@given(
    delimiter=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Ages, 2020", "sep=;"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    slash=st.sampled_from("/\\"),
    gaps=st.booleans(),
)
def test_a_file_as_spreadsheets_save_it(delimiter, decimal, encoding, newline, title, case, slash, gaps):
    def cell(text):
        return f'"{text}"' if delimiter in text else text

    lines = [title, case(f"path{delimiter} label")]
    for path, label in CLEAN:
        lines += [cell(path.replace("/", slash)) + delimiter + cell(str(label).replace(".", decimal))]
        lines += ["", delimiter] * gaps
    rows = parse_labels(newline.join(lines).encode(encoding), "x.csv").rows
    assert [(row.path, row.label) for row in rows] == CLEAN


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234,5", "7"], [1234.5, 7]),
        (["1 234,5", "1e2"], [1234.5, 100]),
        (["1,234,567", "1,200", "3"], [1234567, 1200, 3]),
        (["１２．５", "－３", "１，２００．５"], [12.5, -3, 1200.5]),
        (["1.234", "3"], [1.234, 3]),
    ],
)
def test_a_column_has_one_decimal_mark(cells, expected):
    text = "path;label\n" + "\n".join(f"{index}.jpg;{cell}" for index, cell in enumerate(cells))
    assert [row.label for row in parse_labels(text.encode(), "x.csv").rows] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path;label\na.jpg;1,200\nb.jpg;30", "decimal comma or a thousands"),
        ("path,label\na.jpg,1,5", "more cells than the header"),
        ("a.jpg,1\nb.jpg,2", "needs a header"),
        ("path,label\na.jpg,tall", "“tall” is not a number"),
        ("path,label,split\na.jpg,1,holdout", "holdout"),
        ("path,label\n,1", "no path"),
        ("path,label,label\na.jpg,1,2", "two columns"),
    ],
)
def test_a_doubtful_file_names_the_cause(text, cause):
    with pytest.raises(RankvizError, match=cause):
        parse_labels(text.encode(), "x.csv")


def test_labels_order_the_album_and_left_out_rows_are_named(album, tmp_path):
    paint(tmp_path / "outside.png", 250)
    file = tmp_path / "labels.csv"
    file.write_text(
        "path,label\nGREYS\\0.PNG,1\ngreys/120.png,2\noutside.png,3\ngone.png,4\ngreys/6.png,n/a\n"
    )
    axis = album.axis(labels=file)
    assert levels(album.rank(axis).paths) == list(range(0, 240, 6))
    assert axis.evidence.labels.summary.count == 3
    notes = " ".join(axis.evidence.labels.notes)
    assert "gone.png" in notes and "greys/6.png" in notes


def test_test_rows_do_not_shape_the_axis(album, greys):
    (greys / "labels.csv").write_text("path,label,split\n0.png,1,train\n60.png,2,Train\n234.png,-99,TEST\n")
    assert levels(album.rank(album.axis(labels=greys / "labels.csv")).paths)[-1] == 234


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["2021/a.jpg", "A.JPG", "photos/b.jpg"], ["2021/a.jpg", "2021/a.jpg", "b.jpg"]),
        (["2021/ａ.jpg"], ["2021/a.jpg"]),
        (["2019/a.jpg"], [None]),  # another folder's photo of the same name
        (["C:/Old name/2021/a.jpg", "C:/Old name/b.jpg"], ["2021/a.jpg", "b.jpg"]),
        (["train/b.jpg", "test/b.jpg"], [None, None]),
    ],
)
def test_a_label_reaches_only_the_photo_that_it_names(typed, expected):
    finder = PathFinder((), ["2021/a.jpg", "b.jpg"], "/photos/")
    labels = given_labels(dict.fromkeys(typed, 1), finder.find, finder.under_another_root)
    assert [row.path for row in labels.rows] == [
        f"/photos/{path}" for path in dict.fromkeys(expected) if path
    ]
    assert labels.missing.count == expected.count(None)
