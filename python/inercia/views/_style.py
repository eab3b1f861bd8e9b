"""Colours and markers that colour-blind readers can tell apart. It needs no Matplotlib."""

from typing import Any

# The palette of Okabe and Ito, less its yellow, which is too pale for text.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY, FAINT = "#222222", "#777777", "#CCCCCC"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "*")
SEQUENTIAL, DIVERGING = "viridis_r", "RdBu"
# For any Matplotlib text that holds a user's label, which may have dollar signs.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
MOST_DOTS = 20_000  # More points are drawn as a density.
_LONGEST_LABEL = 40


def group_style(group: int) -> tuple[str, str]:
    """Return a colour and a marker. No two of the first 70 groups have the same pair."""
    return PALETTE[group % len(PALETTE)], MARKERS[group % len(MARKERS)]


def shortened(label: object) -> str:
    """Cut the middle from a long label: its end often tells it from its neighbours."""
    text, half = str(label), _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"
