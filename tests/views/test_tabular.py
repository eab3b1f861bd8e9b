import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from inercia.views._files import replacing
from inercia.views._tabular import Tabular

LABELS = ["=1+1", "{=SUM(A1)}", "<r><b>x</b></r>", "http://localhost/", "+65 años", "-1", "007", "@home"]


class Result(Tabular):
    def __init__(self, tables, notes=()):
        self._given, self.notes = tables, notes

    def tables(self):
        return self._given


class Mean(Tabular, BaseEstimator):
    def fit(self, X):
        self.mean_ = X.mean()
        return self

    def tables(self):
        return {"Means": self.mean_.to_frame("mean")}


@pytest.fixture
def awkward():
    values = [1 / 3, np.nan, np.inf, -np.inf, 1e-300, -1, 2, 3]
    return Result({"Rows: <all>": pd.DataFrame({"=x": values, "text": LABELS}, LABELS)}, ["Mind <i>"])


def test_a_workbook_holds_labels_as_text_and_numbers_as_numbers(awkward, tmp_path):
    awkward.to_excel(tmp_path / "out.xlsx")

    sheet, notes = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [
        (label, "s", None) for label in LABELS
    ]
    assert [cell.value for cell in sheet["B"][:4]] == ["=x", 1 / 3, None, "Infinity"]
    assert sheet["B1"].data_type == "s"
    assert notes["B2"].value == "Mind <i>"


def test_a_workbook_keeps_every_digit_of_a_seed(tmp_path):
    Result({"Test": pd.DataFrame({"seed": [2**63 - 1]})}).to_excel(tmp_path / "out.xlsx")
    assert int(openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value) == 2**63 - 1


def test_csv_text_cannot_run_as_a_formula(awkward, tmp_path):
    awkward.to_csv(tmp_path / "out")

    table = pd.read_csv(tmp_path / "out" / "rows_all.csv", index_col=0)
    expected = ["'=1+1", *LABELS[1:4], "'+65 años", "-1", "007", "'@home"]
    assert list(table.index) == list(table["text"]) == expected
    np.testing.assert_array_equal(table["'=x"], awkward.tables()["Rows: <all>"]["=x"])


def test_json_is_strict_and_keeps_every_digit(awkward, tmp_path):
    awkward.to_json(tmp_path / "out.json")

    text = (tmp_path / "out.json").read_text(encoding="utf-8")
    table = json.loads(text, parse_constant=pytest.fail)["Rows: <all>"]
    assert text == awkward.to_json()
    assert table["index"] == LABELS
    assert [row[0] for row in table["data"][:5]] == [1 / 3, None, "Infinity", "-Infinity", 1e-300]


def test_nested_labels_and_clashing_titles_are_all_exported(tmp_path):
    nested = pd.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["group", "axis"])
    table = pd.DataFrame([[1, True], [2, False]], nested, nested)
    result = Result({"x" * 70 + "a": table, "X" * 70 + "b": table, "?": table.iloc[:0, :0]})

    result.to_csv(tmp_path)
    assert len(list(tmp_path.iterdir())) == 3
    result.to_excel(tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[1].values) == [
        ("group", "axis", "a, 1", "a, 2"),
        ("a", 1, 1, True),
        ("a", 2, 2, False),
    ]


def test_the_display_escapes_labels_and_stays_short(awkward):
    assert not any(tag in awkward._repr_html_() for tag in ("<b>", "<all>", "<i>"))
    assert len(Result({"Rows": pd.DataFrame(np.zeros((1_000_000, 2)))})._repr_html_()) < 5000


def test_an_estimator_displays_before_and_after_its_fit():
    assert "Mean()" in Mean()._repr_mimebundle_()["text/html"]
    assert "2.5" in Mean().fit(pd.DataFrame({"x": [2, 3]}))._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    "table",
    [pd.DataFrame(index=range(2**20)), pd.DataFrame(np.zeros((1, 2**14))), pd.DataFrame(["x" * 2**15])],
    ids=["tall", "wide", "long text"],
)
def test_a_table_past_excels_limits_is_refused_and_the_earlier_file_kept(table, tmp_path):
    (tmp_path / "out.xlsx").write_text("earlier")
    with pytest.raises(ValueError, match="Export to CSV"):
        Result({"Rows": table}).to_excel(tmp_path / "out.xlsx")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_no_csv_file_is_replaced_unless_all_are_written(tmp_path):
    (tmp_path / "first.csv").write_text("earlier")
    (tmp_path / "second.csv").mkdir()
    with pytest.raises(ValueError, match="folder"):
        Result({"First": pd.DataFrame([1]), "Second": pd.DataFrame([2])}).to_csv(tmp_path)
    assert (tmp_path / "first.csv").read_text() == "earlier"


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    with replacing(tmp_path / "link") as draft:
        draft.write_text("new")
    assert (tmp_path / "private").read_text() == "new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
