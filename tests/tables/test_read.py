import pytest

import inercia as ia


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return ia.read_table(tmp_path / "table.csv", **options)

    return run


def test_labels_stay_as_typed(read):
    table = read('id,NA,1,"a,b"\n007,1,2,3\nNone,4,5,6\nmigraña,7,8,9\n')

    assert table.to_dict("split") == {
        "index": ["007", "None", "migraña"],
        "columns": ["NA", "1", "a,b"],
        "data": [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
    }


@pytest.mark.parametrize("content", ["\ufeff,x,y\r\na,1,2\r\nb,3,4\r\n", ", x , y\n\na, 1, 2 \nb ,3,4\n,,\n"])
def test_marks_spaces_and_blank_lines_change_nothing(read, content):
    assert read(content).equals(read(",x,y\na,1,2\nb,3,4"))


def test_another_encoding_is_refused_until_it_is_named(read):
    content = ",x,y\né,1,2\nb,3,4.5".encode("cp1252")
    with pytest.raises(ValueError, match="encoding"):
        read(content)
    assert read(content, encoding="cp1252").loc["é", "y"] == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",x,y\na,1,two\nb,3,4", "row 'a', column 'y' is 'two'"),
        (",x,y\na,1,\nb,3,4", "row 'a', column 'y' is missing"),
        (",x,y\na,1,2\nb,3", "row 'b', column 'y' is missing"),
        (",x,x\na,1,2\nb,3,4", "More than one column is labelled 'x'"),
        (";x;y\na;1;2\nb;3;4", "commas"),
        (",x,y\na,1,2,9\nb,3,4", "line 2"),
        ("x,y\na,1,2\nb,3,4", "corner cell"),
        (",x,y\n", "no rows"),
        ("", "table.csv"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(ValueError, match=message):
        ia.CA().fit(read(content))
