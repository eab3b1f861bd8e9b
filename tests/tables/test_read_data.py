import sys
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlwt
from pandas.testing import assert_frame_equal

import inercia as ia

from .saved import save_text, save_workbook, with_notes

CLEAN = pd.DataFrame(
    {
        "code": ["007", "12", "007"],
        "pain": ["None", "NA", "Sí"],
        "income": [1200.5, np.nan, 3.25],
        "age": [23, 45, 31],
    }
)
TEXT = "code,pain,income,age\n007,None,1200.5,23\n12,NA,,45\n007,Sí,3.25,31\n"


@pytest.fixture
def read(tmp_path):
    return lambda content, **options: ia.read_data(save_text(tmp_path, content), **options)


@pytest.mark.parametrize("storage", ["python", "pyarrow"])
def test_many_names_are_tidied_and_checked_however_pandas_stores_text(read, storage):
    content = "name,q\n" + "".join(f"n{k},yes\n" for k in range(400)) + "Jose\u0301 ,yes \n"
    with pd.option_context("mode.string_storage", storage):
        data = read(content, index="name")
        assert (data.index[-1], set(data["q"])) == ("José", {"yes"})
        with pytest.raises(ValueError, match="More than one row is labelled 'n7'"):
            read(content + " n7,no", index="name")


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.replace(",,", ",NA,"),
        TEXT.replace(",,", ",#N/A,"),
        TEXT.replace(",,", ",#¡DIV/0!,"),
        TEXT.replace("age\n", 'age\nCode,Any pain?,Income?,Age?\n"{""ImportId"":""QID1""}",q,q,q\n'),
        TEXT.replace(",", " , ").replace("\n", "\r\n\r\n"),
        TEXT.replace("1200.5", '"1,200.5"').replace("23", "23.0"),
        TEXT.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        TEXT.replace(",", "\t").replace("Sí", "Si\u0301\0"),
        TEXT.replace("12,NA", "code,pain,income,age\n12,NA"),
        'code,pain,income,age\n007,None,"1200,5",23\n12,NA,,45\n007,Sí,"3,25",31\n',
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(read, content):
    assert_frame_equal(read(content), CLEAN)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Wave 2\nExported:,today\n" + TEXT, "rows 1, 2"),
        ("Health,,Money,\n" + TEXT, "A1 holds 'Health'"),
        (TEXT + "\nPreliminary", "A6"),
        (TEXT + "Source: our survey, 2020", "A5"),
        (TEXT + "Total,,1203.75,99", "Row 5 holds totals"),
        (TEXT + "Total,,1203.75,99\nMean,,601.9,33\nSD,,846.6,11.1", "Rows 5, 6, 7 sum up"),
        (TEXT + "\nMedia,,601.88,33", "Row 6 holds totals or means"),
        (TEXT.replace("age\n", "age\nTotal,,1203.75,99\n"), "Row 2 holds totals"),
        (TEXT.replace("1200.5", '"$1,200.50"').replace("3.25", "$3.25"), "without their $"),
        (TEXT.replace(",", ";").replace(".5", ",5\xa0%").replace(".25", ",25\xa0%"), "without their %"),
        (f"```csv\n{TEXT}```", "A6"),
    ],
)
def test_what_surrounds_the_data_is_left_out_and_named(read, content, note):
    data, notes = with_notes(read, content)
    assert_frame_equal(data, CLEAN)
    assert note in notes


def test_last_rows_that_only_look_like_notes_are_individuals(read):
    assert read("a,b\nyes,no\nno,no\nmaybe,\n")["a"].tolist() == ["yes", "no", "maybe"]
    assert len(read("a,b\nI do not know at all,no\nno,no\nI do not know at all,\n")) == 3
    assert len(read("need,age\nSome,30\nNone,50\nTotal,70\n")) == 3
    assert len(read("grade,age\nPoor,30\nGood,50\nAverage,45\n")) == 3
    assert len(read("a,b\n1,0\n0,1\n0,0\n1,1\n")) == 4


def test_sums_are_left_out_with_no_label_and_after_a_person_called_max(read):
    for content in ("a,b\n1,2\n3,4\n5,7\n9,13", "who,b\nAnn,2\nBo,4\nMax,7\nTotal,13"):
        with pytest.warns(ia.InerciaWarning, match="Row 5 holds totals"):
            assert read(content)["b"].tolist() == [2, 4, 7]


def test_a_few_round_figures_with_a_sign_are_answers(read):
    assert read("tip,n\n10%,1\n20%,2")["tip"].tolist() == ["10%", "20%"]


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        (
            "q,n\nYes,1\nyes,2\nyes,3",
            "'Yes' in cell A2.*'yes' in cell A3",
            {"spellings": "merge"},
            ["yes"] * 3,
        ),
        ("q,n\nAa,1\nAA,2", "spellings=", {"spellings": "keep"}, ["Aa", "AA"]),
        ("q;n\n1.234;1\n2.500;2", "cell A2.*decimal=", {"decimal": ","}, [1234, 2500]),
        ("q;n\n1.234;1\n2.500;2", "cell A2.*decimal=", {"decimal": "."}, [1.234, 2.5]),
        (
            "q,n\n1.5,1\n2.5,2\nlots,3",
            "'lots' in cell A4.*missing=",
            {"missing": ["lots"]},
            [1.5, 2.5, np.nan],
        ),
        ("q,n\n1.10,1\n1.1,2\n1.a,3", "text=", {"text": ["q"]}, ["1.10", "1.1", "1.a"]),
        ("q,n,n\n1,2,3", "column B and column C.*columns=", {"columns": ["q"]}, [1]),
        ("q,n\ncm,kg\n1,2\n3,4", r"skip_rows=\[2\]", {"skip_rows": [2]}, [1, 3]),
    ],
)
def test_an_ambiguous_file_names_the_cell_and_the_option(read, content, message, options, expected):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert read(content, **options)["q"].equals(pd.Series(expected))


def test_na_among_codes_stays_an_answer_until_it_is_called_missing(read):
    content = "q,r\n1,9\nNA,1\n2,2\n9,1"
    with pytest.warns(ia.InerciaWarning, match="'NA' in cell A3.*missing="):
        assert read(content)["q"].tolist() == ["1", "NA", "2", "9"]
    expected = pd.DataFrame({"q": [1, np.nan, 2, np.nan], "r": [9, 1, 2, 1]})
    assert_frame_equal(read(content, missing={"q": ["NA", 9]}), expected)


@pytest.mark.parametrize(
    "content", ["5.1,3.5,setosa\n4.9,3.0,setosa", "1,4,9\n2,3,5", "score\n1,5\n2,5\n3,2"]
)
def test_a_row_of_data_is_not_taken_for_labels(read, content):
    with pytest.raises(ValueError, match="looks like data"):
        read(content)


def test_a_stray_quote_does_not_swallow_rows(read):
    with pytest.raises(ValueError, match="quote in row 2 takes in the lines"):
        read('said,n\n"I like it,3\nfine,4\n"ok",5\nno,1\n')
    assert read('said,n\n"I like it,\nand more",5\nno,1\n')["n"].tolist() == [5, 1]


@pytest.mark.parametrize(
    "content", ["a,b\n,,,,\nx,1\ny,2\n", ',"a\n",b\n0,x,1\n1,y,2\n', "Exported:,today\na,b\nx,1\ny,2\n"]
)
def test_what_is_above_the_first_row_does_not_shift_it(read, content):
    assert with_notes(read, content)[0].to_dict("list") == {"a": ["x", "y"], "b": [1, 2]}


def test_a_cell_too_many_is_noticed_where_pandas_begins_a_block(read):
    row = ",".join("1" * 2100) + "\n"
    with pytest.raises(ValueError, match="no label above cell CBU258"):
        read(",".join(f"c{k}" for k in range(2100)) + "\n" + row * 256 + "7," + row * 9)


def test_another_encoding_is_noticed_far_below_the_first_rows(read):
    with pytest.raises(ValueError, match="encoding="):
        read(("a,b\n" + "word,1\n" * 9000 + "né,2\n").encode("cp1252"))


def test_a_row_of_na_is_an_individual_and_a_blank_row_is_not(read):
    assert read("a,b\n1.5,2.5\nNA,NA\n\n3.5,4.5\n").isna().sum(axis=1).tolist() == [0, 2, 0]


def test_every_digit_counts(read):
    assert read("p\n0.00000000000000001234\n0.30000000000000004\n")["p"].tolist() == [1.234e-17, 0.1 + 0.2]


def test_a_long_note_is_left_out_of_a_long_file_too(read):
    assert with_notes(read, "a,b\n" + "x,1\n" * 900 + "Source: we, you, they")[0].shape == (900, 2)


def test_an_old_workbook_gives_merged_labels_dates_and_truth_values(tmp_path):
    book = xlwt.Workbook()
    sheet, day = book.add_sheet("Data"), xlwt.easyxf(num_format_str="DD/MM/YY")
    for row, (when, done) in enumerate(
        [("day", "done"), (date(2020, 1, 5), True), (date(2021, 3, 1), False)]
    ):
        sheet.write(row, 1, when, day)
        sheet.write(row, 2, done)
    sheet.write(0, 0, "group")
    sheet.write_merge(1, 2, 0, 0, "né")
    book.save(tmp_path / "old.xls")
    found = ia.read_data(tmp_path / "old.xls").to_numpy().tolist()
    assert found == [["né", "2020-01-05", "TRUE"], ["né", "2021-03-01", "FALSE"]]


def test_labels_may_be_numbers_or_end_with_a_colon(read):
    assert read("0,1\n5,7\n6,2").shape == read("Age:,Sex\n1,f\n2,m").shape == (2, 2)


def test_rows_are_labelled_by_an_unnamed_first_column_or_by_index(read):
    assert read(",x\n0,5\n1,6\n").to_dict() == {"x": {0: 5, 1: 6}}
    assert read("x,id\n5,007\n6,8\n", index="id").to_dict() == {"x": {"007": 5, "8": 6}}
    with pytest.raises(ValueError, match=r"labelled 'a': in cell A2.*cell A3"):
        read("id,x\na,5\na,6\n", index="id")
    with pytest.raises(ValueError, match="nearest is 'id'"):
        read("id,x\na,5\n", index="ID")


@pytest.mark.parametrize("late", ["007", "TRUE", "NA", "12345678901234567", " 3 ", "1.5", "1 000", "1,5"])
@pytest.mark.parametrize("separator", [",", ";"])
def test_an_odd_cell_is_read_alike_in_the_first_rows_and_far_below(read, late, separator):
    lines = [f"{n % 5}{separator}a{n % 3}{separator}0{n % 7}" for n in range(1500)]
    odd, header = separator.join([f'"{late}"'] * 3), separator.join("xyz")
    first, _ = with_notes(read, "\n".join([header, lines[0], odd, *lines[1:]]))
    last, _ = with_notes(read, "\n".join([header, *lines, odd, lines[0]]))
    assert first.dtypes.equals(last.dtypes)
    assert first.iloc[1:2].reset_index(drop=True).equals(last.iloc[-2:-1].reset_index(drop=True))


def test_a_large_file_keeps_codes_that_fill_whole_blocks_of_a_column_of_words(read):
    data = read("x,n\n" + "word,1\n" * 2000 + "007,1\n" * 1_000_000 + "word,2\n")
    assert data["x"].value_counts().to_dict() == {"007": 1_000_000, "word": 2001}


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_workbook_equals_its_csv(tmp_path, suffix):
    rows = [list(CLEAN), ["007", "None ", "1200.5", 23], [], [12, "NA", None, 45], ["007", "Sí", 3.25, 31]]
    assert_frame_equal(ia.read_data(save_workbook(tmp_path, {"Data": rows}, suffix, startcol=2)), CLEAN)


def test_parquet_keeps_its_types(tmp_path):
    data = CLEAN.assign(number=["1", "2", "3"], level=pd.Categorical(list("bab"), list("ba"), ordered=True))
    data.to_parquet(tmp_path / "data.parquet")
    assert_frame_equal(ia.read_data(tmp_path / "data.parquet"), data)


@pytest.fixture
def spss(tmp_path):
    data = pd.DataFrame(
        {
            "mood": [2, 1, 9, 3] * 4,
            "scale": [1, 2, 3, 8] * 4,
            "age": [*range(20, 35), 999],
            "id": ["007 "] * 16,
        }
    )
    labels = {
        "mood": {1: "Low", 2: "None", 3: "High", 9: "Refused"},
        "scale": {1: "Left", 3: "Right", 8: "Right"},
        "age": {999: "Refused"},
    }
    pyreadstat.write_sav(
        data,
        tmp_path / "survey.sav",
        variable_value_labels=labels,
        missing_ranges={"mood": [9]},
        variable_measure={"mood": "ordinal"},
    )
    return tmp_path / "survey.sav"


def test_spss_gives_value_labels_in_order_and_declared_missing_values(spss):
    with pytest.warns(ia.InerciaWarning, match="'age'.*999 = Refused.*missing="):
        data = ia.read_data(spss)

    assert (
        data["mood"]
        .array[:4]
        .equals(pd.Categorical(["None", "Low", None, "High"], ["Low", "None", "High"], True))
    )
    assert data["scale"].tolist()[:4] == ["Left", "2", "Right (3)", "Right (8)"]
    assert data["id"][0] == "007"


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_spss_values_can_be_called_missing_by_code_or_label_and_read_as_codes(spss):
    assert ia.read_data(spss, missing=[8, 999, "Low"]).isna().sum().tolist() == [8, 4, 1, 0]
    assert ia.read_data(spss, value_labels=False)["mood"].sum() == 24


def test_stata_gives_value_labels_and_extended_missing_values(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"smokes": [1, 0, "a"]}, dtype=object),
        tmp_path / "s.dta",
        variable_value_labels={"smokes": {0: "no", 1: "yes", "a": "refused"}},
        missing_user_values={"smokes": ["a"]},
    )
    assert ia.read_data(tmp_path / "s.dta")["smokes"].array.equals(pd.Categorical(["yes", "no", None]))


def test_a_missing_library_is_named_with_its_extra(spss, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ImportError, match=r"pip install pyreadstat.*\[spss\]"):
        ia.read_data(spss)


@pytest.mark.parametrize(("label", "summary"), [("", np.sum), ("Mean", np.mean)])
def test_one_column_in_the_middle_of_a_wide_file_shows_that_the_last_row_is_data(tmp_path, label, summary):
    cells = np.random.default_rng(0).integers(10, 30, (8, 60)).astype(float)
    cells[:, 0] *= 10
    last = summary(cells, axis=0)
    last[30] += 5
    frame = pd.DataFrame([*cells, last], [*"abcdefgh", label]).add_prefix("q")
    frame.to_csv(tmp_path / "wide.csv", index_label="id")

    found = ia.read_data(tmp_path / "wide.csv")

    assert found["q30"].tolist() == [*cells[:, 30], last[30]]
