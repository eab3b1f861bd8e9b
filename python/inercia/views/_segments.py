"""The nodes of a segmentation tree as text."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def class_shares(nodes: pd.DataFrame, classes: NDArray[Any]) -> NDArray[np.float64]:
    """Return the columns that follow the commonest class."""
    first = list(nodes.columns).index("class") + 1
    return nodes.iloc[:, first : first + len(classes)].to_numpy(np.float64)


def outcomes(nodes: pd.DataFrame, classes: NDArray[Any] | None) -> list[str]:
    """Write each node's mean, with the digits that tell nodes apart, or its commonest class."""
    if classes is not None:
        shares = class_shares(nodes, classes).max(axis=1)
        return [f"{share:.0%} {label}" for label, share in zip(nodes["class"], shares, strict=True)]
    spread = np.ptp(nodes["mean"].to_numpy()) or nodes["sd"].iloc[0]
    style = f"z,.{max(0, 2 - int(np.floor(np.log10(spread))))}f" if 1e-6 < spread < 1e12 else ".6g"
    return [f"mean {mean:{style}}" for mean in nodes["mean"]]


def pvalue_text(pvalue: float) -> str:
    """Write a p-value, whose far tail is only approximate."""
    return "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.3f}"


def outline(nodes: pd.DataFrame, classes: NDArray[Any] | None) -> list[str]:
    """Write a line for each node, indented by its depth. A star marks a leaf."""
    lines = []
    for (number, node), outcome in zip(nodes.iterrows(), outcomes(nodes, classes), strict=True):
        end = " *" if node["leaf"] else "" if np.isnan(node["pvalue"]) else f"; {pvalue_text(node['pvalue'])}"
        lines.append(
            f"{'  ' * node['depth']}{number}) {node['condition']}: n = {node['n']:,}, {outcome}{end}"
        )
    return lines
