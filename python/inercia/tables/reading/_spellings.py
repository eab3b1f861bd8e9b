"""Labels that differ only as slips of typing do: in case, accents, spaces or a final full stop."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, TypeAlias

from inercia._errors import quote

from ._sheet import Column

Spellings: TypeAlias = Literal["check", "merge", "keep"]
SPELLINGS = ("check", "merge", "keep")
_SLIPS = re.compile(r"[\u0300-\u036f]|(?<=\w)\.$")


def alike(labels: Iterable[str]) -> list[list[str]]:
    """Return the groups of labels that may be one."""
    groups: dict[str, list[str]] = {}
    for label in labels:
        key = label.casefold()
        if not key.isascii() or "." in key:
            key = _SLIPS.sub("", unicodedata.normalize("NFKD", key))
        groups.setdefault(" ".join(key.split()), []).append(label)
    return [group for group in groups.values() if len(group) > 1]


def doubt(first: str, first_place: str, second: str, second_place: str) -> str:
    """Ask whether two labels are one."""
    return (
        f"{quote(first)} in {first_place} and {quote(second)} in {second_place} may be the same. "
        'Pass spellings="merge" if so, or spellings="keep" if not.'
    )


def settle_spellings(column: Column, spellings: Spellings) -> Column:
    """Refuse labels that are alike, or give each group its commonest spelling. Free text is not checked."""
    if spellings == "keep" or not column.is_text or (spellings == "check" and column.is_varied):
        return column
    if not (groups := alike(column.levels)):
        return column
    if spellings == "check":
        first, second, *_ = groups[0]
        raise ValueError(doubt(first, column.where(first), second, column.where(second)))
    counts = column.cells.value_counts()
    chosen = {label: max(group, key=counts.__getitem__) for group in groups for label in group}
    return column.holding(column.cells.map(chosen).fillna(column.cells))
