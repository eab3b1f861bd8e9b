"""The ``inercia`` command. The analysis is imported late, so that ``--help`` is quick."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from inercia._errors import InerciaWarning


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InerciaWarning)  # Each result prints its own notes.
            _analyse_table(options)
    except (ValueError, LookupError, OSError) as error:
        print(f"inercia: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "inercia", description="Correspondence analysis, with the uncertainty included."
    )
    ca = parser.add_subparsers(required=True, metavar="METHOD").add_parser(
        "ca",
        help="correspondence analysis of a table",
        description="Analyse a table, and test which axes are real.",
    )
    ca.add_argument(
        "file", metavar="FILE", type=Path, help="CSV with labels in its first row and first column"
    )
    ca.add_argument(
        "--bootstrap", metavar="N", type=_positive, help="add intervals and regions from N replicates"
    )
    ca.add_argument("--plot", metavar="FILE", type=Path, help="save the map, as .png, .pdf or .svg")
    ca.add_argument("--hulls", action="store_true", help="draw peeled hulls in place of ellipses")
    ca.add_argument("--axes", metavar="K", type=_positive, default=5, help="axes to keep (default: 5)")
    ca.add_argument("--seed", type=int, help="repeat an earlier run")
    ca.add_argument(
        "--unit",
        choices=("counts", "rows"),
        help="what is independent: the items counted (default), or whole rows such as documents or plots",
    )
    ca.add_argument("--keep-totals", action="store_true", help="analyse lines that look like totals too")
    ca.add_argument("--encoding", default="utf-8-sig", help="of the file (default: UTF-8)")
    return parser


def _analyse_table(options: argparse.Namespace) -> None:
    from inercia import CA, read_table
    from inercia.resample._run import Run

    ax = _canvas(options.plot) if options.plot else None
    table = read_table(options.file, encoding=options.encoding)
    ca = CA(options.axes, totals="keep" if options.keep_totals else "auto").fit(table)
    print(ca.summary(), flush=True)
    if not ca.eigenvalues_.size and ax is None:
        return

    shared: dict[str, Any] = {
        "unit": options.unit or "counts",
        "random_state": Run.start(options.seed, None).seed,
    }
    if options.unit or ca._fitted.table.holds_counts:
        print(f"\n{ca.test(**shared)}", flush=True)
    else:
        print("\nNo test: the cells are not whole counts. If the rows are samples, pass --unit rows.")
    boot = None if options.bootstrap is None else ca.bootstrap(options.bootstrap, **shared)
    if boot is not None:
        print(f"\n{boot}")
    if ax is not None:
        ca.plot(regions=boot, shape="hulls" if options.hulls else "ellipses", ax=ax)
        ax.figure.savefig(options.plot, dpi=150)
        print(f"\nThe map is in {options.plot}")


def _canvas(path: Path) -> Any:
    """Make the axes for a map, refusing before any long run a file that cannot be written."""
    from matplotlib.figure import Figure

    from inercia.views._canvas import new_axes

    ax = new_axes(Figure)
    if path.suffix[1:].lower() not in ax.figure.canvas.get_supported_filetypes():
        raise ValueError(f"Cannot tell the format of {path}. End its name with .png, .pdf or .svg.")
    if not path.parent.is_dir():
        raise ValueError(f"The folder {path.parent} does not exist. Create it, or save the map elsewhere.")
    return ax
