"""CSV and its relatives. The first rows give the layout, and pandas reads the rest in one pass if it can."""

import csv
import itertools
import os
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from inercia.kernels._texts import count_leading_zeros

from ._dialect import Dialect, read_head
from ._folding import as_sheet
from ._layout import Header
from ._numerals import MOST_DIGITS, Contents, MarkEvidence, is_word
from ._sheet import BLANKS, Column, Mark, Options, Sheet, rows_empty_in, tidy

_FEWEST_SEEN, _BYTES_PER_SEEN = 48, 100_000
_ROWS_FOR_THREADS = 20_000
# pandas 3.0 would cut short a long row that starts one of its blocks, and a number after 17 digits or zeros.
_EXACT_IN_3_0: dict[str, Any] = {"low_memory": False, "float_precision": "round_trip"}
_NO_MARK = "\x02"  # Until the decimal mark is known, pandas must leave every fraction as text.


def read_delimited(path: Path, options: Options) -> Sheet:
    """Read the cells under the row of labels: as numbers where that loses nothing, and otherwise as text."""
    encoding = options.encoding or "utf-8-sig"
    try:
        dialect, header = read_head(path, encoding, options)
        dialect.refuse_nulls()
        return _Body(dialect, header, options).read()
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


class _Body:
    """The rows under the labels, and what the first of them say each column holds."""

    def __init__(self, dialect: Dialect, header: Header, options: Options) -> None:
        self.dialect, self.header, self.options = dialect, header, options
        self.path, self.encoding, content, self.separator, self.spaced, self.top, width = dialect
        self.names = header.names + [""] * (max(width, *map(len, header.below)) - len(header.names))
        # A look at a column's first cells may spare a second parse, which in a short file costs little.
        most = max(_FEWEST_SEEN, len(content) // _BYTES_PER_SEEN)
        seen = itertools.islice(itertools.zip_longest(*header.below, fillvalue=""), most)
        self.levels = [set(map(tidy, set(cells))).difference(BLANKS) for cells in seen]
        first = next(
            place
            for place, name in enumerate(self.names)
            if name or (place < len(self.levels) and self.levels[place])
        )
        self.labels = {place for place, name in enumerate(self.names) if name in options.text}
        if (options.is_table and not self.labels) or not self.names[first]:
            self.labels.add(first)
        others: list[Any] = [levels for place, levels in enumerate(self.levels) if place not in self.labels]
        self.mark: Mark | None = (
            options.decimal or MarkEvidence.of(others, self.separator == ",", options.is_table).mark
        )
        # In a table only labels can be codes: the first column, or in long form the next two as well.
        self.coded = first + 3 if options.is_table else len(self.names)

    def read(self) -> Sheet:
        contents = [Contents.of(levels, self.mark or ".") for levels in self.levels]
        worded = {place for place, found in enumerate(contents) if not found.is_numeric}
        gaps = {
            place: found.gaps
            for place, found in enumerate(contents)
            if found.gaps and place not in worded and place not in self.labels
        }
        # Left to itself pandas reads words faster, but it would convert 007 and TRUE.
        text = {
            place
            for place in worded
            if not any(
                is_word(level) and level.lower() not in ("true", "false") for level in self.levels[place]
            )
        }
        sheet = self._parse(text, gaps)
        if spoilt := self._spoilt(sheet, worded, gaps) | self._emptied(sheet, gaps):
            sheet = self._parse(text | spoilt, {place: gaps[place] for place in gaps.keys() - spoilt})
        texts = [column for column in sheet.columns if column.is_text]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            each: Any = map if len(sheet.rows) < _ROWS_FOR_THREADS else pool.map
            tidied = dict(zip(texts, each(Column.tidied, texts), strict=True))
        if any(self._may_hold_rows(column) for column in tidied.values()):
            self.dialect.widest_row()
        columns = [tidied.get(one, one) for one in sheet.columns]
        return replace(
            sheet, columns=columns, notes=self.header.notes, mark=self.mark, has_commas=self.separator == ","
        )

    def _parse(self, text: set[int], gaps: dict[int, list[str]]) -> Sheet:
        try:
            frame = self._frame(text, gaps)
        except pd.errors.ParserError:  # A late row, such as a note with commas, may be longer than the first.
            self.names += [""] * (self.dialect.widest_row() - len(self.names))
            frame = self._frame(text, gaps)
        frame.index = pd.RangeIndex(self.header.row + 1, self.header.row + 1 + len(frame))
        return as_sheet(frame, self.names, self.options)

    def _frame(self, text: set[int], gaps: dict[int, list[str]]) -> pd.DataFrame:
        places = range(len(self.names))
        blanks: Any = {place: [*BLANKS, *gaps.get(place, ())] for place in places} if gaps else BLANKS
        # pandas is quicker given a path, but skips the wrong lines after a lone CR or some quotes.
        unquoted = re.sub(rf'"[^"\r\n{re.escape(self.separator)}]*"|\r\n', "", "".join(self.top))
        is_plain = '"' not in unquoted and "\r" not in unquoted
        # Skipping lines also slows it by a third, so it is given the labels to replace if they fit.
        is_bare = is_plain and len(self.top) == 1 and unquoted.count(self.separator) == len(places) - 1
        with (
            self.path.open(encoding=self.encoding, newline="") as file,
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
        ):
            for _ in self.top:
                file.readline()
            frame: pd.DataFrame = pd.read_csv(
                self.path if is_plain else file,
                # A byte-order mark is in a line that is not used, and pandas need not decode plain UTF-8.
                encoding=self.encoding.removesuffix("-sig") if is_plain else self.encoding,
                compression=None,
                sep=self.separator,
                skipinitialspace=self.spaced,  # It is slower, and only a quote after a space needs it.
                skiprows=len(self.top) if is_plain and not is_bare else 0,
                skip_blank_lines=False,  # So that rows keep their numbers.
                header=0 if is_bare else None,
                names=list(places),
                dtype=dict.fromkeys(text, "str") or None,
                decimal=self.mark if self.mark not in (None, self.separator) else _NO_MARK,
                keep_default_na=False,
                na_values=blanks,
                **(_EXACT_IN_3_0 if pd.__version__.startswith("3.0.") else {}),
            )
        return frame

    def _may_hold_rows(self, column: Column) -> bool:
        """Whether some cell has lines and separators, as it would if a stray quote had swallowed rows."""
        return any(cell.count(self.separator) >= len(self.header.names) - 1 for cell in column.with_lines())

    def _spoilt(self, sheet: Sheet, worded: set[int], gaps: dict[int, list[str]]) -> set[int]:
        """Find the columns in which later rows held something that the conversion lost."""
        spoilt, texts = set[int](), []
        shown = {column.place or 0: column.cells for column in sheet.columns}
        whole = set(range(min(self.coded, len(self.names)))).difference(shown)
        for place, cells in shown.items():
            levels = self.levels[place].difference(gaps.get(place, ())) if place < len(self.levels) else ()
            if isinstance(cells.dtype, pd.StringDtype):
                texts.append(cells)
                if place in gaps:
                    spoilt.add(place)
            elif place in worded or cells.dtype.kind not in ("i" if place in self.labels else "if"):
                spoilt.add(place)
            elif (place < self.coded or place in self.labels) and all(
                level.lstrip("+-").isdecimal() for level in levels
            ):
                (spoilt if np.fmax.reduce(cells.to_numpy()) >= 10**MOST_DIGITS else whole).add(place)
        return spoilt | whole if whole and self._lost_zeros(texts) else spoilt

    def _emptied(self, sheet: Sheet, gaps: dict[int, list[str]]) -> set[int]:
        """Return the columns with gaps if a row may be all NA, and would now pass for a blank one."""
        if not gaps or rows_empty_in(sheet.columns).empty:
            return set()
        letters = re.escape("".join(itertools.chain(*gaps.values())))
        filler = re.escape(f'" {self.separator}')
        line = rf"[\r\n][{filler}]*+[{letters}][{letters}{filler}]*+(?![^\r\n])"
        is_known = self.encoding.startswith("utf-8")
        return set() if is_known and not re.search(line.encode(), self.dialect.content) else set(gaps)

    def _lost_zeros(self, texts: list["pd.Series[str]"]) -> bool:
        """Whether more cells start like 007 in the file than in its columns of text."""
        if not self.dialect.has_ascii_bytes:
            return True
        found = count_leading_zeros(np.frombuffer(self.dialect.content, np.uint8), self.separator)
        for cells in texts:
            if found > 0:
                found -= int(((cells >= "00") & (cells < "0:")).sum())
        return found > 0
