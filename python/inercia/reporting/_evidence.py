"""The test and the bootstrap of a report: given, computed, or left out for a reason."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from inercia._errors import InerciaWarning
from inercia.resample._run import Run

# The operations that one default procedure may take. They are counted, not timed, so that a seed gives the
# same page on any machine.
BUDGET = 2e11
REPLICATES = (9999, 1999, 499)


@dataclass(frozen=True)
class Procedure:
    """A model's ``method``, which runs by default, and how to know a result of it.

    ``work`` is the operations of a replicate, and ``counts`` replace the usual numbers of them.
    ``options`` takes the other procedure's result, if it was given.
    """

    method: Callable[..., Any]
    kind: type
    is_own: Callable[[Any], bool]
    work: float
    counts: Sequence[int] = ()
    options: Callable[[Any], dict[str, Any]] = lambda other: {}

    @property
    def count(self) -> int | None:
        """The most replicates that the budget allows, if any."""
        return next((count for count in self.counts or REPLICATES if count * self.work <= BUDGET), None)


def operations(rows: float, columns: float) -> float:
    """Estimate the work of drawing a table, and of decomposing its cross-products."""
    short, long = sorted([float(rows), float(columns)])
    return long * short * (short + 50) + 10 * short**3


@dataclass(frozen=True)
class Evidence:
    """The results, or None; why either is ``absent``; and sentences on how they were had."""

    test: Any
    bootstrap: Any
    absent: list[str]
    methods: list[str]

    @classmethod
    def gather(cls, procedures: dict[str, Procedure], test: Any, bootstrap: Any, run: Run) -> Self:
        """Check what was given, and then compute what was not."""
        asked = {"test": test, "bootstrap": bootstrap}
        results = {name: one for name, one in asked.items() if one is not None and one is not False}
        for name, result in results.items():
            _require_own(name, result, procedures.get(name))
        given, reasons, methods = next(iter(results.values()), None), dict[str, list[str]](), []
        for name, procedure in procedures.items():
            if name not in results:
                found = "None was asked for." if asked[name] is False else _run(procedure, given, run)
                if isinstance(found, str):
                    reasons.setdefault(found, []).append(name)
                    continue
                results[name] = found
            methods.append(_described(name, results[name]))
        absent = [f"There is no {' or '.join(names)}. {reason}" for reason, names in reasons.items()]
        return cls(results.get("test"), results.get("bootstrap"), absent, methods)


def _require_own(name: str, result: Any, procedure: Procedure | None) -> None:
    if procedure is None:
        raise ValueError(f"This model has no {name} to report. Leave out {name}.")
    call = f"this model's {procedure.method.__name__}()"
    if not isinstance(result, procedure.kind):
        raise ValueError(f"{name} must be None, False or the result of {call}, not {type(result).__name__}.")
    if not procedure.is_own(result):
        raise ValueError(f"This {name} belongs to another fit. Use {call}.")


def _run(procedure: Procedure, given: Any, run: Run) -> Any:
    """Return the result, or the reason why there is none."""
    if (count := procedure.count) is None:
        return "These data are too large to resample by default. Run it yourself, and pass it to the report."
    try:
        with warnings.catch_warnings():
            # These are about the first plane, and the result's notes say the same of all the axes.
            warnings.filterwarnings("ignore", r"Ax[ie]s \d+ ", InerciaWarning)
            return procedure.method(
                count, random_state=run.seed, n_jobs=run.n_jobs, **procedure.options(given)
            )
    except ValueError as refusal:
        way = " Give that option to test(), and its result to report()."
        return str(refusal) + way * ("unit=" in str(refusal))


def _described(name: str, result: Any) -> str:
    if not hasattr(result, "unit"):
        return f"Predictions were cross-validated ({result.scheme})."
    tests = [getattr(result, "total", result), *getattr(result, "by_path", {}).values()]
    count = max(getattr(one, "n_resamples", 0) for one in tests)
    details = [f"{count:,} replicates", f"unit: {result.unit}", f"seed {result.seed}"]
    how = getattr(result, "scheme", getattr(result, "method", None))
    level = (
        f", and its intervals are at {100 * result.confidence:g}%" if hasattr(result, "confidence") else ""
    )
    if hasattr(result, "alpha"):
        level = f", and took the axes in turn at the {100 * result.alpha:g}% level"
    return f"The {name}{f' ({how})' if how else ''} had {details[0]} ({'; '.join(details[1:])}){level}."
