import gzip
import os

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter
from pandas.testing import assert_frame_equal

import inercia as ia

from .saved import save_text, save_workbook, with_notes

CLEAN = pd.DataFrame([[1200, 2], [30, 4], [5, 16]], ["né", "007", "None"], ["NA", "y"])
LONG = "group,answer,n\nné,NA,1200\nné,y,2\n007,NA,30\n007,y,4\nNone,NA,5\nNone,y,16\n"


@pytest.fixture
def read(tmp_path):
    return lambda content, **options: ia.read_table(save_text(tmp_path, content), **options)


def assert_clean(table):
    assert_frame_equal(table, CLEAN, check_names=False)


@pytest.mark.parametrize(
    "content",
    [
        ",NA,y\nné,1200,2\n007,30,4\nNone,5,16",
        "\ufeffid,NA,y\r\nné,1200,2\r\n007,30,4\r\nNone,5,16\r\n",
        ",NA,y\rné,1200,2\r007,30,4\rNone,5,16\r",
        ", NA , y\n\nne\u0301 , 1200, 2 \n\xa0007,30,4\n  \nNone,5,16\n,,\n",
        '"NA","y"\n"né",1200,2\n"007",30,4\n"None",5,16\n',
        ",NA,y,\nné,1200,2,\n007,30,4,\nNone,5,16,\n",
        ",,,\n,,NA,y\n,né,1200,2\n,007,30,4\n,None,5,16\n",
        '"","id","NA","y"\n"1","né",1200,2\n"2","007",30,4\n"3","None",5,16\n',
        ";NA;y\nné;1.200,0;2,0\n007;30,0;4,0\nNone;5,0;16,0\n",
        ";NA;y\nné;1\u202f200;2\n007;30;4\nNone;5;16\n",
        ";NA;y\nné;1'200;2\n007;30;4\nNone;5;16\n",
        ',NA,y\nné,"1,200",2\n007,30,4\nNone,5,16\n',
        "\tNA\ty\nné\t1.2e3\t2.0\n007\t30\t4\nNone\t5\t16\n",
        "sep=|\n|NA|y\nné|1200|2\n007|30|4\nNone|5|16\n",
        ",NA,y\n,-,-\nné,1.200E+03,2\n007,\uff13\uff10,4\nNone,5,16\n",
        LONG,
        "".join("{2},{0},{1}\n".format(*line.split(",")) for line in LONG.split()),
        '"","g","a","Freq"\n' + "".join(f"{n},{line}\n" for n, line in enumerate(LONG.split()[1:], 1)),
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(read, content):
    assert_clean(read(content))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Table 1\n\n,NA,y\nné,1200,2\n007,30,4\nNone,5,16", "A1 holds 'Table 1'"),
        ("Patients, by sex, and age\n\n,NA,y\nné,1200,2\n007,30,4\nNone,5,16", "row 1"),
        ("Table 1, in part;;\n;NA;y\nné;1200;2\n007;30;4\nNone;5;16\nSource: us, 2020;;", "A6"),
        ("Exported,today\nBy,us\n,NA,y\nné,1200,2\n007,30,4\nNone,5,16", "rows 1, 2"),
        (",NA,y\nné,1200,2\n007,30,4\nNone,5,16\n\nSource: a, b, and c\n* revised", "rows 6, 7"),
        (",NA,y\nné,1200,2\n007,30,4\nNone,5,16\nChi-square is 3.2 here, p < .05", "A5"),
        (",NA,y\nAdults,,\nné,1200,2\n007,30,4\nNone,5,16", "'Adults'"),
        (",NA,y,,\nné,1200,2,,check this\n007,30,4,,\nNone,5,16,,", "cell E2"),
        (",NA,y,Total\nné,1200,2,1202\n007,30,4,34\nNone,5,16,21\nTotal,1235,22,1257", "column 'Total'"),
        (",NA,y,\nné,1200,2,1202\n007,30,4,34\nNone,5,16,21\n,1235,22,1257", "row 'Total'"),
        ("Table 1\r\r,NA,y\rné,1200,2\r007,30,4\rNone,5,16\r", "A1 holds 'Table 1'"),
        (",NA,y\nné,1200,2\n007,30,4\nSubtotal,1230,6\nNone,5,16\nTotal,1235,22", "row 'Subtotal'"),
        (",NA,y\nné,1200,2\n007,30,4\nNone,5,16\nGesamtergebnis,1235,22\n%,98,2", "row '%'"),
        (",NA,y,Total,Row %\nné,1200,2,1202,95\n007,30,4,34,3\nNone,5,16,21,2", "column 'Row %'"),
        (LONG + "Total,,1257", "Row 8 holds totals"),
        (LONG + "All,NA,1235\nAll,y,22", "row 'All'"),
    ],
)
def test_what_surrounds_a_table_is_left_out_and_named(read, content, note):
    table, notes = with_notes(read, content)
    assert_clean(table)
    assert note in notes


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (";NA;y\nné;1.200;2\n007;30;4\nNone;5;16", r"'1\.200' in cell B2.*decimal=", {"decimal": ","}),
        (",NA,y\nné,1.200,2\n007,30,4\nNone,5,16", r"'1\.200' in cell B2.*decimal=", {"decimal": ","}),
        ("\tNA\ty\nné\t1,200\t2\n007\t30\t4\nNone\t5\t16", "'1,200' in cell B2.*decimal=", {"decimal": "."}),
        (
            ",NA,y\nné,1000,2\n007,30,4\nNone,5,16\nné,200,0",
            "A2 and cell A5.*duplicates=",
            {"duplicates": "sum"},
        ),
        (",NA,y,y\nné,1200,1,1\n007,30,4,0\nNone,5,8,8", "column C and column D", {"duplicates": "sum"}),
        (LONG.replace("1200", "1000") + "né,NA,200", "C2.*C8.*duplicates=", {"duplicates": "sum"}),
        (
            LONG.replace("007,y", "007,Y"),
            "'y' in cell B3.*'Y' in cell B5.*spellings=",
            {"spellings": "merge"},
        ),
        (",NA,y\n,n,n\nné,1200,2\n007,30,4\nNone,5,16", r"skip_rows=\[2\]", {"skip_rows": [2]}),
        (",a,b\n,NA,y\nné,1200,2\n007,30,4\nNone,5,16", "header_row=2", {"header_row": 2}),
        (
            "NA,y,id,note\n1200,2,né,ok\n30,4,007,\n5,16,None,",
            "index=",
            {"index": "id", "columns": ["NA", "y"]},
        ),
        ("id NA y\nné 1200 2\n007 30 4\nNone 5 16", "separator=", {"separator": " "}),
        (",NA,y\nné,1200,2\n007,30,4\nNone,5,16".encode("cp1252"), "encoding=", {"encoding": "cp1252"}),
        (
            "\tNA\ty\nné\t1200\t2\n007\t30\t4\nNone\t5\t16".encode("utf-16"),
            "encoding=",
            {"encoding": "utf-16"},
        ),
        (LONG.replace("\n", ",1\n"), "long=|duplicates=", {"long": ("group", "answer", "n")}),
    ],
)
def test_an_ambiguous_file_names_the_cell_and_the_option_that_settles_it(read, content, message, options):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert_clean(read(content, **options))


@pytest.mark.parametrize("cell", ["", "-", "NA", "#DIV/0!"])
def test_an_empty_cell_is_not_taken_for_zero_unasked(read, cell):
    content = f",x,y\na,1,{cell}\nb,3,4"
    with pytest.warns(ia.InerciaWarning, match='cell C2 .row .a., column .y.*empty="zero"'):
        table = read(content)
    with pytest.raises(ValueError, match="row 'a', column 'y' is missing"):
        ia.CA().fit(table)
    with pytest.raises(ValueError, match="cell C2"):
        read(content, empty="refuse")
    assert read(content, empty="missing").equals(table)
    assert read(content, empty="zero").equals(read(",x,y\na,1,0\nb,3,4"))


def test_labels_that_look_alike_are_kept_apart_until_merged(read):
    content = ",x,X\nYes,1,2\nyes,3,4\nNo,5,6"
    table, notes = with_notes(read, content)
    assert table.equals(read(content, spellings="keep"))
    assert "'Yes' in cell A2 and 'yes' in cell A3" in notes
    assert read(content, spellings="merge").to_dict() == {"x": {"Yes": 10, "No": 11}}


def test_fractions_years_and_a_kept_total_stay(read):
    assert read(",2019,2020\n1.10,1.234,0.5\n1.1,2,3").to_dict("split") == {
        "index": ["1.10", "1.1"],
        "columns": ["2019", "2020"],
        "data": [[1.234, 0.5], [2, 3]],
    }
    assert read(",x,y\nNone,1,2\nSome,3,4\nAll,4,6", totals="keep").shape == (3, 2)
    assert read(",x,y\nNone,1,2\nSome,3,4\nAll,9,1").shape == (3, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",x,y\na,1,two\nb,3,4", "'two' in cell C2 .row 'a', column 'y'. is not a number"),
        (";x;y\na;1,5;2.5\nb;3;4", "B2.*C2.*different decimal marks"),
        (",x,y\na,1,2,9\nb,3,4", "no label above cell D2"),
        (",x,y\na,1,2\n,3,4\nc,1,1", "no label in cell A3"),
        ("id,x,\na,1,2\nb,3,4", "header_row="),
        (',x,y\n"a,1,2\nb,3,4', "quote"),
        (",x,y\na,12%,88%\nb,50%,50%", "'12%' in cell B2.*counts behind"),
        (",x,y\na,(1),2\nb,4*,5", "cell B2.*not a number"),
        (",x,y\na,1,2\0\0\x005\nc,3,4", "Line 2 has null characters"),
        (",x,y\n", "no rows"),
        ("", "file.csv: It is empty"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_years_that_come_again_as_labels_are_not_counts(read):
    table = read("who,2019,2020\na,1,2\nwho,2019,2020\nb,3,4\nc,2019,2020")
    assert table.to_dict("list") == {"2019": [1, 3, 2019], "2020": [2, 4, 2020]}
    stacked = "Men,2019,2020\na,1,2\n\nWomen,2019,2020\nb,3,4"
    with pytest.raises(ValueError, match=r"second table.*skip_rows=\[4\]"):
        read(stacked)
    assert read(stacked, skip_rows=[4]).to_numpy().tolist() == [[1, 2], [3, 4]]


def test_counts_that_stand_where_the_labels_should_are_questioned(read):
    with pytest.warns(ia.InerciaWarning, match="Row 1 gave the column labels.*header_row=1"):
        table = read("a,9,2,4\nb,4,5,1\nc,6,7,2")
    assert table.equals(read("a,9,2,4\nb,4,5,1\nc,6,7,2", header_row=1))


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(LONG.encode())
    with os.fdopen(reading):
        assert_clean(ia.read_table(f"/dev/fd/{reading}"))


def test_a_label_has_the_zeros_that_its_format_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "codes.xlsx") as workbook:
        sheet, padded = workbook.add_worksheet(), workbook.add_format({"num_format": "000"})
        sheet.write_row("D3", ["NA", "y"])
        sheet.write_column("C4", ["né", 7, "None"], padded)
        sheet.write_column("D4", [1200, 30, 5], padded)
        sheet.write_column("E4", [2, 4, 16])
    assert_clean(ia.read_table(tmp_path / "codes.xlsx"))


def test_a_path_is_never_fetched(tmp_path):
    with pytest.raises(FileNotFoundError, match="on this computer"):
        ia.read_table(save_text(tmp_path, LONG).as_uri())


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_workbook_is_read_from_any_sheet_and_any_corner(tmp_path, suffix):
    rows = [["Table 2"], [], [None, "NA ", "y"], ["né", 1200, "2"], ["007", 30, 4], ["None", 5, 16]]
    sheets = {
        "Read me": [["Our tables"], ["Made today"]],
        "Weights": [["", 2019, 2020], [7, 1.234, 2]],
        "Counts": rows,
    }
    path = save_workbook(tmp_path, sheets, suffix, startrow=2, startcol=1)

    for sheet in ("Counts", 2):
        table, notes = with_notes(ia.read_table, path, sheet=sheet)
        assert_clean(table)
        assert "B3 holds 'Table 2'" in notes
    with pytest.warns(ia.InerciaWarning, match="and not 'Read me', 'Counts'"):
        assert ia.read_table(path).to_dict() == {"2019": {"7": 1.234}, "2020": {"7": 2}}
    with pytest.raises(ValueError, match="one of 'Read me', 'Weights', 'Counts'"):
        ia.read_table(path, sheet="counts 2")


def test_a_label_merged_over_rows_belongs_to_each(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "long.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["group", "answer", "n"])
        for place, (label, counts) in enumerate(CLEAN.iterrows()):
            sheet.merge_range(2 * place + 1, 0, 2 * place + 2, 0, label)
            sheet.write_column(2 * place + 1, 1, counts.index)
            sheet.write_column(2 * place + 1, 2, counts)
    assert_clean(ia.read_table(tmp_path / "long.xlsx"))


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "dta", "parquet", "mtx"])
def test_a_file_that_is_not_what_its_name_says_is_refused_by_name(tmp_path, suffix):
    with pytest.raises(ValueError, match=f"fake.{suffix}"):
        ia.read_table(save_text(tmp_path, LONG, f"fake.{suffix}"))


def test_parquet_keeps_the_index_that_pandas_stored(tmp_path):
    CLEAN.to_parquet(tmp_path / "wide.parquet")
    CLEAN.stack().rename("n").rename_axis(["a", "b"]).to_frame().to_parquet(tmp_path / "long.parquet")
    assert_clean(ia.read_table(tmp_path / "wide.parquet"))
    assert_clean(ia.read_table(tmp_path / "long.parquet"))


def test_matrix_market_stays_sparse_and_takes_labels(tmp_path):
    with gzip.open(tmp_path / "m.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_array(CLEAN.to_numpy(float)))
    rows = save_text(tmp_path, "né\r\n007\r\nNone\r\n", "rows.txt")

    table = ia.read_table(tmp_path / "m.mtx.gz", row_labels=rows, column_labels=["NA", "y"])
    assert_clean(table.sparse.to_dense())
    with pytest.raises(ValueError, match="3 labels, but the table needs 2"):
        ia.read_table(tmp_path / "m.mtx.gz", column_labels=rows)


def test_a_sparse_table_of_fractions_has_zeros_where_it_has_no_cell(tmp_path):
    content = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 0.5\n2 2 3 "
    assert ia.read_table(save_text(tmp_path, content, "m.mtx")).to_numpy().tolist() == [[0.5, 0], [0, 3]]


def test_a_matrix_too_large_to_label_is_refused_from_its_header(tmp_path):
    content = "%%MatrixMarket matrix coordinate integer general\n5 2000000000000 1\n1 1 1\n"
    with pytest.raises((ValueError, MemoryError), match="mmread"):
        ia.read_table(save_text(tmp_path, content, "m.mtx"))


def test_a_large_long_table_stays_sparse(tmp_path):
    cells = scipy.sparse.coo_array(scipy.sparse.eye_array(1500, dtype=int) * 3)
    pd.DataFrame({"doc": cells.row, "term": cells.col, "n": cells.data}).to_csv(
        tmp_path / "l.csv", index=False
    )

    table = ia.read_table(tmp_path / "l.csv", long=True)
    assert np.array_equal(table.sparse.to_coo().toarray(), cells.toarray())
    assert table.index[-1] == table.columns[-1] == "1499"


@pytest.mark.parametrize(("field", "value"), [("real", "1,5"), ("real", "2x"), ("integer", "1.5")])
def test_a_matrix_market_value_is_never_cut_short(tmp_path, field, value):
    content = f"%%MatrixMarket matrix coordinate {field} general\n% a note\n2 2 2\n1 1 3\n2 2 {value}\n"
    with pytest.raises(ValueError, match="Line 5"):
        ia.read_table(save_text(tmp_path, content, "m.mtx"))


def test_a_first_row_of_rising_counts_is_not_taken_for_labels_in_silence(tmp_path):
    with pytest.warns(ia.InerciaWarning, match="Row 1 gave the column labels"):
        ia.read_table(save_text(tmp_path, "north,3,17,40\nsouth,9,2,5\neast,1,1,8\n"))
