"""CSV and its relatives. The first rows give the layout, and pandas reads the rest in one pass if it can."""

import csv
import itertools
import os
import re
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from inercia.kernels._texts import count_leading_zeros

from ._layout import Header, find_header, first_rows
from ._numerals import MOST_DIGITS, Contents, MarkEvidence, is_word
from ._sheet import BLANKS, Cells, Column, Mark, Options, Sheet, tidy

_SEPARATORS = ("\t", ";", "|", ",")  # In a tie the comma comes last, as numbers and titles also hold commas.
_LINES_SEEN = 40
_NO_MARK = "\x02"  # Until the decimal mark is known, pandas must leave every fraction as text.


class _Dialect(NamedTuple):
    separator: str
    spaced: bool  # Whether spaces follow the separator.
    line_end: str | None  # Unless told of a lone carriage return, pandas skips one row too many.


def read_delimited(path: Path, options: Options) -> Sheet:
    """Read the cells under the row of labels: as numbers where that loses nothing, and otherwise as text."""
    encoding = options.encoding or "utf-8-sig"
    try:
        return _Body(path, encoding, *_read_head(path, encoding, options), options).read()
    except UnicodeError:
        raise ValueError(
            f'It is not {encoding.removesuffix("-sig")} text. Name its encoding: encoding="cp1252" suits '
            'most files from Windows, and encoding="utf-16" Excel\'s "Unicode Text".'
        ) from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(
            f"{str(error).split('error: ')[-1].strip()}. Put a pair of quotes around any text that holds the "
            "separator or a quote, or name the separator with separator=."
        ) from None


def _read_head(path: Path, encoding: str, options: Options) -> tuple[_Dialect, Header]:
    """Return the way of writing, and the labels."""
    with path.open(encoding=encoding, newline="") as file:
        lines = [file.readline().removeprefix("\ufeff")]
        lines += itertools.islice(file, (options.header_row or 0) + _LINES_SEEN)
        if hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Written for Excel.
            lines[0] = "\n"
        seen = lines[(options.header_row or 1) - 1 :]
        separator = options.separator or (hint[1] if hint else _likeliest_separator(seen))
        rows = csv.reader(itertools.chain(lines, file), delimiter=separator, skipinitialspace=True)
        header = find_header(first_rows((list(map(tidy, row)) for row in rows), options), options)
    spaced = separator == " " or any(f'{separator} "' in line for line in seen)
    return _Dialect(
        separator, spaced, "\r" if all(line.endswith("\r") for line in seen[:2]) else None
    ), header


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


class _Body:
    """The rows under the labels, and what the first of them say each column holds."""

    def __init__(
        self, path: Path, encoding: str, dialect: _Dialect, header: Header, options: Options
    ) -> None:
        self.path, self.encoding, self.header = path, encoding, header
        self.separator, self.spaced, self.line_end = dialect
        seen = itertools.zip_longest(header.names, *header.below.values(), fillvalue="")
        self.names, self.levels = zip(
            *((name, set(cells).difference(BLANKS)) for name, *cells in seen), strict=True
        )
        first = next(place for place, name in enumerate(self.names) if name or self.levels[place])
        self.labels = {place for place, name in enumerate(self.names) if name in options.text}
        if (options.is_table and not self.labels) or not self.names[first]:
            self.labels.add(first)
        others: list[Any] = [levels for place, levels in enumerate(self.levels) if place not in self.labels]
        self.mark: Mark | None = (
            options.decimal or MarkEvidence.of(others, self.separator == ",", options.is_table).mark
        )
        # In a table only labels can be codes: the first column, or in long form the next two as well.
        self.coded = self.labels | set(range(first + 3 if options.is_table else len(self.names)))

    def read(self) -> Sheet:
        contents = [Contents.of(levels, self.mark or ".") for levels in self.levels]
        numeric = {place for place, found in enumerate(contents) if found.is_numeric}
        gaps = {place: contents[place].gaps for place in numeric - self.labels if contents[place].gaps}
        # Left to itself pandas reads words faster, but it would convert 007 and TRUE.
        text = {
            place
            for place, levels in enumerate(self.levels)
            if place not in numeric
            and not any(is_word(level) and level.lower() not in ("true", "false") for level in levels)
        }
        parsed = self._parse(text, gaps)
        if spoilt := self._spoilt(parsed, numeric, gaps):
            parsed = self._parse(text | spoilt, {place: gaps[place] for place in gaps.keys() - spoilt})
        columns = [Column(self.names[place], cells, place) for place, cells in enumerate(parsed)]
        texts = [column for column in columns if column.is_text]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            tidied = dict(zip(texts, pool.map(Column.tidied, texts), strict=True))
        return Sheet(
            [tidied.get(one, one) for one in columns], self.header.notes, self.mark, self.separator == ","
        )

    def _parse(self, text: set[int], gaps: dict[int, list[str]]) -> list[Cells]:
        places = range(len(self.names))
        blanks: Any = {place: [*BLANKS, *gaps.get(place, ())] for place in places} if gaps else BLANKS
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                self.path,
                encoding=self.encoding,
                compression=None,
                sep=self.separator,
                skipinitialspace=self.spaced,  # It is slower, and only a quote after a space needs it.
                lineterminator=self.line_end,
                skiprows=self.header.row,
                skip_blank_lines=False,  # So that rows keep their numbers.
                header=None,
                names=list(places),
                dtype=dict.fromkeys(text, "str") or None,
                decimal=self.mark if self.mark not in (None, self.separator) else _NO_MARK,
                keep_default_na=False,
                na_values=blanks,
            )
        frame.index = pd.RangeIndex(self.header.row + 1, self.header.row + 1 + len(frame))
        return [cells for _, cells in frame.items()]

    def _spoilt(self, parsed: list[Cells], numeric: set[int], gaps: dict[int, list[str]]) -> set[int]:
        """Find the columns in which later rows held something that the conversion lost."""
        spoilt, whole, texts = set[int](), set[int](), []
        for place, cells in enumerate(parsed):
            if isinstance(cells.dtype, pd.StringDtype):
                texts.append(cells)
                if place in gaps:
                    spoilt.add(place)
            elif place not in numeric or cells.dtype.kind not in ("i" if place in self.labels else "if"):
                spoilt.add(place)
            elif place in self.coded and all(
                level.lstrip("+-").isdecimal() for level in self.levels[place].difference(gaps.get(place, ()))
            ):
                (spoilt if np.fmax.reduce(cells.to_numpy()) >= 10**MOST_DIGITS else whole).add(place)
        return spoilt | whole if whole and self._lost_zeros(texts) else spoilt

    def _lost_zeros(self, texts: list["pd.Series[str]"]) -> bool:
        """Whether more cells start like 007 in the file than in its columns of text."""
        if not "0,".encode(self.encoding).endswith(b"0,"):
            return True
        found = count_leading_zeros(np.memmap(self.path, np.uint8, "r"), self.separator)
        for cells in texts:
            if found > 0:
                found -= int(((cells >= "00") & (cells < "0:")).sum())
        return found > 0
