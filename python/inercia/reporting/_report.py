"""Writes the report of a fitted model."""

import os
import warnings
from importlib.metadata import version
from typing import Any

from inercia._errors import InerciaWarning
from inercia.kernels._arguments import thread_count
from inercia.resample._run import RandomState, Run
from inercia.views._files import check_destination, replacing

from ._evidence import Evidence
from ._families import family_of
from ._page import Section, render
from ._tables import all_tables


def report(
    model: Any,
    path: str | os.PathLike[str],
    *,
    test: Any = None,
    bootstrap: Any = None,
    tree: Any = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
) -> None:
    """Write one HTML file, which needs no network, that says what a fitted model shows and how surely.

    Parameters
    ----------
    model
        Any fitted estimator of inercia, or a tree.
    path : str or path
        An earlier file is replaced only when the new one is complete.
    test, bootstrap : optional
        This model's results, or False for none. By default they are computed, with 9,999 replicates, or
        fewer for large data; where the data do not allow them or are very large, the page says so. The
        test of `PLS` and `PCR` is ``cross_validate``, and the bootstrap of clusters is ``stability``.
    tree : optional
        Clusters of the points of a map, such as ``model.cluster()``, to colour and describe.
    random_state : int, generator or None
        The seed of what is computed here. The page states it.
    n_jobs : int or None
        Threads; None uses every core. The page does not depend on it.
    """
    family = family_of(model, tree)
    check_destination(path)
    thread_count(n_jobs)
    run = Run.start(random_state, n_jobs)
    with warnings.catch_warnings(record=True, action="always", category=InerciaWarning) as issued:
        evidence = Evidence.gather(family.procedures(model), test, bootstrap, run)
        story = family.tell(model, evidence, tree)
        tables = all_tables(model, {"Test": evidence.test, "Bootstrap": evidence.bootstrap, "Clusters": tree})
    notes = [*getattr(model, "notes_", ()), *story.cautions, *getattr(evidence.bootstrap, "notes", ())]
    notes += [str(one.message) for one in issued if one.category is InerciaWarning]
    options = f", as {' '.join(repr(model).split())}" if hasattr(model, "get_params") else ""
    methods = [f"The analysis was made with inercia {version('inercia')}{options}."]
    methods += evidence.methods or ["No test or bootstrap was run for this report."]
    sections = [
        Section("In brief", [story.findings]),
        Section("What was analysed", list(story.analysed)),
        Section("Warnings", [list(dict.fromkeys(notes)) or "There are none."]),
        *story.sections,
        Section("Tables", list(tables)),
        Section("Methods", [" ".join([*methods, *story.methods])]),
    ]
    page = render(story.title, sections)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
