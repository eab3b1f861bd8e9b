"""The files that a command writes. None replaces an earlier one until all are ready."""

import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import inercia as ia
from inercia.views._files import check_destination, replacing
from inercia.views._tabular import Tabular

_PARTS = ("test", "bootstrap", "tree", "description", "stability")


@dataclass
class Results(Tabular):
    """A model, and what was computed from it."""

    model: Any
    test: Any = None
    bootstrap: Any = None
    tree: Any = None
    description: Any = None
    stability: Any = None

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables of the model, and then those of each part under its name."""
        tables: dict[str, pd.DataFrame] = self.model.tables()
        for name, part in self._parts().items():
            for title, table in part.tables().items():
                tables[title if title.lower().startswith(name) else f"{name.capitalize()} - {title}"] = table
        return tables

    def _parts(self) -> dict[str, Tabular]:
        return {name: part for name in _PARTS if (part := getattr(self, name)) is not None}

    def _notes_issued(self) -> list[str]:
        parts = [self.model, *self._parts().values()]
        return list(dict.fromkeys(note for part in parts for note in part._notes_issued()))


def check_outputs(options: Namespace) -> None:
    """Refuse, before any long run, a file that cannot be written or would replace another of this run."""
    given = vars(options)
    inputs = filter(None, map(given.get, ("file", "row_labels", "column_labels")))
    taken = {path.expanduser().resolve(): "read" for path in inputs}
    if options.export and not _is_workbook(options.export):
        _check_folder(options.export, list(taken))
    for name, path in (_files(options) | {"checkpoint": given.get("checkpoint")}).items():
        if path is not None and (use := taken.setdefault(check_destination(path), name)) != name:
            clash = "an input" if use == "read" else f"given to --{use}"
            raise ValueError(f"{path} is also {clash}. Give --{name} another name.")
    if options.plot:
        from matplotlib.backend_bases import FigureCanvasBase

        # PGF would run the user's labels through TeX.
        if options.plot.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}:
            raise ValueError(
                f"Cannot write a picture as {options.plot}. End its name with .png, .pdf or .svg."
            )


def write_outputs(results: Results, options: Namespace, seed: int) -> None:
    """Write every file that was asked for, and say where it is."""
    files = _files(options)
    with ExitStack() as stack:
        drafts = {name: stack.enter_context(replacing(path)) for name, path in files.items()}
        if "plot" in drafts:
            _draw(results, options).figure.savefig(drafts["plot"], dpi=150)
        if "report" in drafts:
            ia.report(
                results.model,
                drafts["report"],
                **_evidence(results, options),
                random_state=seed,
                n_jobs=options.jobs,
            )
        if "json" in drafts:
            results.to_json(drafts["json"])
        if "export" in drafts:
            results.to_excel(drafts["export"])
        elif options.export:
            results.to_csv(options.export)
            files["export"] = options.export
    if options.json == "-":
        sys.stdout.buffer.write(f"{results.to_json()}\n".encode())
    elif files:
        nouns = {"plot": "tree" if options.command == "cluster" else "map", "json": "JSON"}
        print("", *(f"The {nouns.get(name, name)} is in {path}" for name, path in files.items()), sep="\n")


def _evidence(results: Results, options: Namespace) -> dict[str, Any]:
    """Give the report what was computed. It runs its own bootstrap on the unit of the test, so needs both."""
    absent = False if getattr(options, "no_test", False) else None
    return {
        "test": results.test or absent,
        "bootstrap": results.stability or results.bootstrap or absent,
        "tree": results.tree,
    }


def _files(options: Namespace) -> dict[str, Path]:
    files = {name: getattr(options, name) for name in ("plot", "report", "json", "export")}
    if files["json"] == "-":
        del files["json"]
    if options.export and not _is_workbook(options.export):
        del files["export"]
    return {name: Path(path) for name, path in files.items() if path is not None}


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _check_folder(path: Path, inputs: list[Path]) -> None:
    folder = path.expanduser().resolve()
    if not folder.is_dir() and (folder.exists() or path.suffix[1:].isalpha()):
        raise ValueError(
            f"--export writes several tables. In place of {path}, name an .xlsx file or a folder."
        )
    if not folder.is_dir():
        check_destination(path)
    if any(file.parent == folder and file.suffix.lower() == ".csv" for file in inputs):
        raise ValueError(
            f"{path} holds the input, which a table might replace. Give --export another folder."
        )


def _draw(results: Results, options: Namespace) -> Any:
    from matplotlib.figure import Figure

    from inercia.views._canvas import new_axes

    ax = new_axes(Figure)
    if options.command == "cluster":
        return results.model.plot(ax=ax)
    shape = "hulls" if options.hulls else "ellipses"
    return results.model.plot(
        tuple(options.plane), regions=results.bootstrap, shape=shape, colour=results.tree, ax=ax
    )
