"""How a text file is written, and the faults in it that pandas would let through."""

import csv
import itertools
import mmap
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from inercia.kernels._arguments import require_memory

from ._layout import Header, find_header
from ._sheet import Options, tidy

_SEPARATORS = ("\t", ";", "|", ",")  # In a tie the comma comes last, as numbers and titles also hold commas.
_LINES_SEEN = 40


class Dialect(NamedTuple):
    """What it takes to split a file into cells."""

    path: Path
    encoding: str
    content: mmap.mmap
    separator: str
    spaced: bool  # Whether spaces follow the separator.
    top: list[str]  # The lines down to the labels.
    width: int  # Of the first row under the labels. If pandas is given fewer names, it shifts the cells.

    @property
    def has_ascii_bytes(self) -> bool:
        """Whether digits and separators can be found without decoding."""
        return "0,".encode(self.encoding).endswith(b"0,")

    def refuse_nulls(self) -> None:
        """Refuse what a crash leaves in place of rows. pandas 3.0 would end the cell there."""
        if not self.has_ascii_bytes:
            return
        inner = re.compile(rb"\0[^\0\r\n%b]" % re.escape(self.separator.encode()))
        if (start := self.content.find(b"\0")) >= 0 and (found := inner.search(self.content, start)):
            raise ValueError(
                f"Line {len(self.content[: found.end()].splitlines()):,} has null characters inside a cell. "
                'If the file is not damaged, name its encoding, as in encoding="utf-16-le".'
            )

    def widest_row(self) -> int:
        """Go slowly through the file, and refuse a quote that runs over lines and is not closed properly."""
        width, number = 0, 0
        with self.path.open(encoding=self.encoding, newline="") as file:
            lines, again = itertools.tee(line.removeprefix("\ufeff") for line in file)
            style: Any = {"delimiter": self.separator, "skipinitialspace": self.spaced}
            rows, done = csv.reader(lines, **style), 0
            for number, row in enumerate(rows, 1):
                spanned = list(itertools.islice(again, rows.line_num - done))
                width, done = max(width, len(row)), rows.line_num
                try:
                    if len(spanned) > 1:
                        next(csv.reader(spanned, strict=True, **style))
                except csv.Error:
                    raise ValueError(
                        f"A quote in row {number:,} takes in the lines after it. Remove it, or put a pair of "
                        "quotes around its cell and double those inside."
                    ) from None
        require_memory(
            16 * width * number, f"{number:,} rows of up to {width:,} cells", "Check the separator."
        )
        return width


def read_head(path: Path, encoding: str, options: Options) -> tuple[Dialect, Header]:
    """Return the way of writing, and the labels."""
    with path.open(encoding=encoding, newline="") as file:
        lines = [file.readline().removeprefix("\ufeff")]
        lines += itertools.islice(file, (options.header_row or 0) + _LINES_SEEN)
        if hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Written for Excel.
            lines[0] = "\n"
        seen = lines[(options.header_row or 1) - 1 :]
        separator = options.separator or (hint[1] if hint else _likeliest_separator(seen))
        sources = itertools.tee(itertools.chain(lines, file), 3)
        rows, again = (csv.reader(one, delimiter=separator, skipinitialspace=True) for one in sources[:2])
        header = find_header(rows, tidy, options)
        next(itertools.islice(again, header.row - 1, None))
        top, width = list(itertools.islice(sources[2], again.line_num)), len(next(again))
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    parted = [line for line in seen if separator in line]
    spaced = (
        separator == " "
        or any(f'{separator} "' in line for line in parted)
        or all(f"{separator} " in line for line in parted)
    )
    return Dialect(path, encoding, content, separator, spaced, top, width), header


def _likeliest_separator(lines: list[str]) -> str:
    """Take the one that splits the most lines alike."""
    unquoted = re.sub(r'"[^"]*"', "x", "".join(lines)).splitlines()

    def regular_lines(separator: str) -> int:
        counts = [line.count(separator) for line in unquoted if separator in line]
        if not counts:
            return 0
        usual, times = Counter(counts).most_common(1)[0]
        # The line of labels may lack its corner cell. A single line with it is no pattern.
        times += counts[max(counts.index(usual) - 1, 0)] == usual - 1
        return times if times > 1 else 0

    best = max(_SEPARATORS, key=regular_lines)
    return best if regular_lines(best) else max(_SEPARATORS[::-1], key="".join(unquoted).count)
