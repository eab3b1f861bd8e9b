"""The options of each method."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

_METHODS = {
    "ca": ("correspondence analysis of a table of counts", "table.xlsx --bootstrap 9999 --report map.html"),
    "mca": (
        "multiple correspondence analysis of answers",
        "survey.sav --weights w --clusters --plot map.pdf",
    ),
    "pca": ("principal components of measurements", "marks.csv --supplementary school --export out.xlsx"),
    "famd": ("factor analysis of numbers and categories", "patients.csv --categorical stage --json"),
    "mds": ("classical scaling of distances or of data", "plots.csv --metric braycurtis --plot map.svg"),
    "lda": ("discriminant analysis of known groups", "iris.csv --groups Species --report iris.html"),
    "cluster": ("hierarchical clustering of distances or of data", "towns.csv --scale --plot tree.pdf"),
}
_FORMATS = "CSV, TSV, Excel, OpenDocument, SPSS, Stata or Parquet"
_NAMES: dict[str, Any] = {"nargs": "+", "action": "extend"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"inercia: {message}. See {self.prog} --help.\n")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """Read the command line. An option that a method lacks is absent from the result."""
    parser = _Parser(
        "inercia",
        description="Correspondence analysis and its family, with the uncertainty included.",
        epilog="Run `inercia METHOD --help` for the options of a method.",
    )
    methods = parser.add_subparsers(dest="command", required=True, metavar="METHOD")
    for name, (purpose, example) in _METHODS.items():
        method = methods.add_parser(
            name,
            help=purpose,
            usage="%(prog)s FILE [options]",
            prog=f"inercia {name}",
            description=f"{purpose.capitalize()}.",
            epilog=f"Example: inercia {name} {example}",
        )
        shape = "a table, wide or long" if name == "ca" else "a row for each individual"
        formats = _FORMATS.replace(" or Parquet", ", Parquet or Matrix Market") if name == "ca" else _FORMATS
        method.add_argument("file", metavar="FILE", type=Path, help=f"{shape}: {formats}")
        _add_analysis(method.add_argument_group("analysis").add_argument, name)
        _add_inference(method.add_argument_group("uncertainty").add_argument, name)
        _add_output(method.add_argument_group("output").add_argument, name)
        _add_reading(method.add_argument_group("reading the file").add_argument, name)
    return parser.parse_args(argv)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _add_analysis(add: Any, name: str) -> None:
    if name == "cluster":
        add("--clusters", metavar="K", type=_positive, help="how many (default: as many as the data support)")
        add("--method", default="ward", help="ward (default), single, complete, average or another linkage")
        add("--scale", action="store_true", help="give each variable a standard deviation of 1")
    else:
        add("--axes", metavar="K", type=_positive, default=5, help="axes to keep (default: 5)")
    if name in ("mds", "cluster"):
        add(
            "--metric",
            help="euclidean (default), cityblock, correlation and others; precomputed for distances",
        )
    if name == "lda":
        add("--groups", metavar="COLUMN", required=True, help="the known group of each row (required)")
        add("--priors", choices=("proportional", "equal"), default="proportional", help="of the groups")
        add("--method", choices=("linear", "quadratic"), default="linear", help="of assigning rows to groups")
    elif name != "cluster":
        about = "cluster the rows on the axes, in K or in as many as the data support"
        add("--clusters", metavar="K", type=_positive, nargs="?", const=True, help=about)
    if name == "ca":
        add(
            "--cross",
            metavar=("ROW", "COLUMN"),
            nargs=2,
            help="tabulate two variables of a file of individuals",
        )
    if name == "mca":
        add(
            "--method",
            choices=("indicator", "burt", "adjusted", "joint"),
            default="indicator",
            help="default: indicator",
        )
        about = "what missing answers become (default: passive)"
        add("--missing-as", choices=("passive", "category", "impute"), default="passive", help=about)
        add("--passive", metavar="VARIABLE:LEVEL", **_NAMES, help="categories that do not shape the axes")
    if name == "pca":
        add("--no-scale", action="store_true", help="analyse covariances in place of correlations")
    if name in ("pca", "famd"):
        add("--impute", action="store_true", help="fill in missing values from the axes")
    if name not in ("mds", "lda"):
        add("--supplementary", metavar="COLUMN", **_NAMES, help="columns that only describe the result")
    if name in ("ca", "mca", "pca", "famd"):
        add("--supplementary-rows", metavar="ROW", **_NAMES, help="rows that are only placed on the map")
    if name in ("mca", "pca", "famd", "cluster"):
        add("--categorical", metavar="COLUMN", **_NAMES, help="columns whose numbers are codes")
    when = " (with --cross)" if name == "ca" else ""
    if name != "lda":
        add("--weights", metavar="COLUMN", help=f"sampling weights{when}")
    add("--frequency", metavar="COLUMN", help=f"how many individuals each row stands for{when}")
    if name in ("ca", "mca", "pca", "famd"):
        add("--strata", metavar="COLUMN", help=f"the strata of a survey{when}")
        add("--psu", metavar="COLUMN", help=f"the clusters in which a survey was sampled{when}")


def _add_inference(add: Any, name: str) -> None:
    gives = "the stability of the clusters" if name == "cluster" else "intervals and regions"
    add("--bootstrap", metavar="N", type=_positive, help=f"add {gives} from N replicates")
    add("--seed", metavar="S", type=int, help="repeat an earlier run, which printed its seed")
    add("--jobs", metavar="N", type=_positive, help="threads (default: all cores); the result is the same")
    add("--checkpoint", metavar="FILE", type=Path, help="save progress there, and resume from it")
    add("--scheduler", metavar="ADDRESS", help="run the replicates on this Dask cluster")
    if name == "cluster":
        return
    add("--test", metavar="N", type=_positive, default=9999, help="replicates in the test (default: 9999)")
    add("--no-test", action="store_true", help="do not test the axes, nor resample for a report")
    if name == "ca":
        about = "what is independent: the items counted (default), or whole rows such as documents or plots"
        add("--unit", choices=("counts", "rows"), help=about)


def _add_output(add: Any, name: str) -> None:
    add("--report", metavar="FILE", type=Path, help="write an HTML report, which works offline")
    drawn = "tree" if name == "cluster" else "map"
    add("--plot", metavar="FILE", type=Path, help=f"save the {drawn}, as .png, .pdf or .svg")
    if name != "cluster":
        add(
            "--plane", metavar=("I", "J"), nargs=2, type=_positive, default=(1, 2), help="the axes of the map"
        )
        add("--hulls", action="store_true", help="draw peeled hulls in place of ellipses")
    add(
        "--export",
        metavar="PATH",
        type=Path,
        help="write every table to an .xlsx workbook, or a folder of CSV",
    )
    add(
        "--json",
        metavar="FILE",
        nargs="?",
        const="-",
        help="write them as JSON, or print that in place of text",
    )


def _add_reading(add: Any, name: str) -> None:
    add("--sheet", metavar="NAME", help="of a workbook (default: the first that has a table)")
    add(
        "--index",
        metavar="COLUMN",
        help="the labels of the rows (default: a first column that looks like them)",
    )
    add("--columns", metavar="COLUMN", **_NAMES, help="analyse only these")
    if name == "ca":
        add(
            "--long",
            metavar="COLUMN",
            nargs="*",
            help="each line is a row, a column and a count: their names",
        )
        add("--empty", choices=("zero", "missing"), help="what an empty cell means")
        add("--duplicates", choices=("refuse", "sum"), default="refuse", help="for a label that comes twice")
        for side in ("row", "column"):
            add(f"--{side}-labels", metavar="FILE", type=Path, help="for Matrix Market: one on each line")
    else:
        add("--drop", metavar="COLUMN", **_NAMES, help="analyse all but these")
        add("--text", metavar="COLUMN", **_NAMES, help="keep these as text, though they look like numbers")
        add("--codes", action="store_true", help="read the codes of SPSS or Stata in place of their labels")
    add("--missing", metavar="VALUE", **_NAMES, help="values that mean no answer, such as NA or 99")
    add("--spellings", choices=("check", "merge", "keep"), default="check", help="for 'Yes' beside 'yes'")
    add("--keep-totals", action="store_true", help="analyse lines that look like totals too")
    add("--header-row", metavar="N", type=_positive, help="the row of column labels, counted from 1")
    add("--skip-rows", metavar="N", type=_positive, **_NAMES, help="rows to leave out")
    add("--separator", metavar="MARK", help="between cells: any one character, or the word tab")
    add("--decimal", metavar="MARK", choices=(".", ","), help="the decimal mark: a point or a comma")
    add("--encoding", metavar="NAME", help="of a text file, such as cp1252 (default: UTF-8)")
