"""One run of the command: check where it will write, analyse, print, and then write."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from inercia._errors import InerciaWarning
from inercia.resample._run import Client, Run
from inercia.views._text import check_plane, format_table

from ._fits import FITS, Fit
from ._outputs import Results, check_outputs, write_outputs
from ._wording import in_options

_MOST_KEPT = 10_000_000  # A longer run keeps only summaries of its replicates, in constant memory.
_SHOWN_LEVELS = 10


def run(options: Namespace) -> None:
    """Do all that the options ask."""
    check_outputs(options)
    with (
        _client(options.scheduler) as client,
        warnings.catch_warnings(record=True, action="always", category=InerciaWarning) as issued,
    ):
        started = Run.start(options.seed, options.jobs, client, options.checkpoint)
        fit = FITS[options.command](options)
        # What the file gave cause to say belongs in the summary, the report and the export too.
        notes = dict.fromkeys([*_notes(issued), *getattr(fit.model, "notes_", ())])
        fit.model.notes_ = [in_options(note, options) for note in notes]
        session = _Session(options, fit, started, client)
        if options.command == "cluster":
            session.judge_tree()
        else:
            session.judge_axes()
        session.show_other_notes(_notes(issued))
        write_outputs(session.results, options, started.seed)


def _notes(issued: list[warnings.WarningMessage]) -> list[str]:
    return list(dict.fromkeys(str(one.message) for one in issued if one.category is InerciaWarning))


@contextmanager
def _client(address: str | None) -> Iterator[Client]:
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise ImportError(
            '--scheduler needs Dask. Run `pip install distributed`, or `pip install ".[dask]"` in a clone.'
        ) from None
    with distributed.Client(address, set_as_default=False) as client:  # type: ignore[no-untyped-call]
        yield client


class _Session:
    """Prints each result as it comes, since the next may take long."""

    def __init__(self, options: Namespace, fit: Fit, started: Run, client: Client) -> None:
        self.options, self.fit, self.results, self.shown = options, fit, Results(fit.model), ""
        self.seeded = {"random_state": started.seed, "n_jobs": options.jobs}
        self.shared = {**self.seeded, "client": client, "checkpoint": started.checkpoint}

    def judge_axes(self) -> None:
        options, model, results = self.options, self.fit.model, self.results
        if options.bootstrap and self.fit.untestable:
            raise ValueError(f"--bootstrap cannot run: {self.fit.untestable}.")
        if options.plot and model.eigenvalues_.size:
            check_plane(options.plane, model.eigenvalues_.size)
        self._show(model.summary())
        if not model.eigenvalues_.size:
            return
        if self.fit.untestable and not options.no_test:
            self._show(f"No test: {self.fit.untestable}.")
        elif not options.no_test:
            results.test = self._show(model.test(options.test, **self._resampling(options.test)))
        if options.bootstrap:
            results.bootstrap = self._show(
                model.bootstrap(options.bootstrap, **self._resampling(options.bootstrap))
            )
        if clusters := getattr(options, "clusters", None):
            from inercia.cluster._table_tree import TableTree

            is_table = options.command == "ca"
            own = {**self.seeded, **self.fit.resampling} if is_table else {"n_jobs": options.jobs}
            results.tree = self._show(model.cluster(None if clusters is True else clusters, **own))
            if isinstance(results.tree, TableTree) or self.fit.variables is not None:
                self._describe(results.tree)

    def judge_tree(self) -> None:
        tree, options = self.fit.model, self.options
        levels = format_table(tree.levels_.head(_SHOWN_LEVELS).rename("k = {}".format), shares=["explained"])
        heading = f"Hierarchical clustering ({tree.method}, {tree.metric}) of {tree._verdict()}"
        verdict = [tree.suggestion_.verdict] if options.clusters is None and tree.n_clusters_ > 1 else []
        self._show("\n".join([heading, *verdict, levels, *(f"- {note}" for note in tree.notes_)]))
        if self.fit.variables is not None:
            self._describe(tree)
        if options.bootstrap:
            self.results.stability = self._show(tree.stability(options.bootstrap, **self.shared))

    def show_other_notes(self, notes: list[str]) -> None:
        for note in notes:
            if in_options(note, self.options) not in self.shown:
                self._show(f"Note: {note}")

    def _resampling(self, count: int) -> dict[str, Any]:
        return {**self.shared, **self.fit.resampling, "keep_replicates": count <= _MOST_KEPT}

    def _describe(self, tree: Any) -> None:
        if tree.n_clusters_ > 1:
            description = tree.describe(self.fit.variables, random_state=self.seeded["random_state"])
            self.results.description = self._show(description)

    def _show(self, result: Any) -> Any:
        if self.options.json != "-":
            # Remedies are in sentences. The lines of a table, with the user's labels, stay as they are.
            lines = str(result).split("\n")
            text = "\n".join(in_options(line, self.options) if line.endswith(".") else line for line in lines)
            print(f"\n{text}" if self.shown else text, flush=True)
            self.shown += text
        return result
