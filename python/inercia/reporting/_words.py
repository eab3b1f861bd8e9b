"""Figures and verdicts in words."""

import math
from collections.abc import Sequence

import pandas as pd

from inercia._errors import quote
from inercia.resample._pvalues import SimulatedTest, monte_carlo_pvalue

LEVEL = 0.05
MOST_NAMED = 5


def number(value: float) -> str:
    """Write three decimals, but fewer for a large number, and two significant digits for a small one."""
    size = abs(value)
    if math.isinf(value):
        text = "-∞" if value < 0 else "∞"
    elif size >= 1e12:
        text = f"{value:.3e}"
    elif size >= 100:
        text = f"{value:,.{0 if size >= 1000 else 1}f}"
    else:
        text = f"{value:z.3f}" if size >= 0.01 or size == 0 else f"{value:#.2g}"
    return text.replace("-", "\N{MINUS SIGN}")


def share(value: float) -> str:
    """Write a percentage, with a decimal if it is small or nearly whole."""
    return f"{value:.0%}" if 0.095 <= value < 0.995 or value in (0, 1) else f"{value:.1%}"


def counted(count: float, noun: str, plural: str = "") -> str:
    """Write "1 axis" or "2 axes"."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def joined(parts: Sequence[str], most: int = MOST_NAMED) -> str:
    """Write "a, b and c", or "a, b and 3 more"."""
    shown = list(parts) if len(parts) <= most else [*parts[:most], f"{len(parts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def with_figures(values: "pd.Series[float]", pattern: str) -> str:
    """List labels, each with its figure in brackets."""
    figures = (format(value, pattern).replace("-", "\N{MINUS SIGN}") for value in values)
    return joined([f"{quote(label)} ({figure})" for label, figure in zip(values.index, figures, strict=True)])


def strongest(values: "pd.Series[float]", least: float) -> "pd.Series[float]":
    """Keep the values whose size reaches ``least``, the largest first."""
    return values[values.abs() >= least].sort_values(key=abs, ascending=False, kind="stable")


def p_of(test: SimulatedTest) -> str:
    """State a simulated p-value, and say so if only the number of replicates keeps it from being smaller."""
    least = test.pvalue == monte_carlo_pvalue(0, test.n_resamples)
    return f"p = {test.pvalue:.3g}" + f", the least that {test.n_resamples:,} replicates can give" * least


def verdict(subject: str, pvalue: float, figure: str, alpha: float = LEVEL) -> str:
    """Say what a test shows. A large p-value shows nothing, least of all that there is no effect."""
    if pvalue <= alpha:
        return f"The {subject} is more than chance would give ({figure})."
    return (
        f"The test cannot tell the {subject} from chance ({figure}). "
        "That does not prove that there is none: the data may be too few to show it."
    )
