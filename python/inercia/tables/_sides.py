"""The variables along one side of a cross-tabulation."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import quote, repeats
from inercia.kernels._survey import MAX_LEVELS, Codes

from ._frames import as_pandas, is_polars
from ._inputs import is_plain
from ._labelled import positions
from ._levels import factorize
from ._responses import MISSING, Question, Responses, answer_frame


@dataclass(frozen=True, eq=False)
class MultipleResponse:
    """The options of one question, for `crosstab`. An individual counts once for each option chosen.

    Attributes
    ----------
    options : list of column labels
        A column for each option.
    chosen : value or list of values, optional
        What marks a chosen option. By default the columns must hold only true and false, or 1 and 0.
        A missing value is not chosen.
    name : label
        What the question is called in the table.
    """

    options: Sequence[Hashable]
    chosen: Hashable | list[Hashable] | None = None
    name: Hashable = "responses"


Variables: TypeAlias = Hashable | MultipleResponse | list[Any]


@dataclass(frozen=True, eq=False)
class Part:
    """A variable, an interaction or a multiple response: its questions, and the levels that make its lines.

    Of each question, the first ``shown`` codes are lines.
    """

    name: Hashable
    questions: list[Question]
    codes: Codes
    shown: list[int]
    lines: list[Hashable]

    @property
    def is_single(self) -> bool:
        """Whether an individual is in at most one line."""
        return len(self.questions) == 1

    def among(self, lines: pd.Index) -> "Part":
        """Recode a single variable to ``lines``, which hold its own and others that nobody is in."""
        places = lines.get_indexer(pd.Index(self.lines, tupleize_cols=False))
        codes = np.append(places, len(lines)).astype(np.uint16)[self.codes]
        levels = lines.tolist()
        question = Question(self.name, levels, self.questions[0].size > len(self.lines), levels)
        return Part(self.name, [question], codes, [len(levels)], levels)


def list_side(variables: Variables, option: str) -> list[Hashable]:
    """Return the variables to stack."""
    listed = list(variables) if isinstance(variables, list | range | pd.Index | np.ndarray) else [variables]
    for one in listed:
        if not pd.api.types.is_hashable(one):
            raise ValueError(
                f"{option} takes the labels of columns, not a {type(one).__name__} of values. A list stacks "
                "variables, and a tuple combines them."
            )
    if not listed or any(isinstance(one, tuple) and not one for one in listed):
        raise ValueError(f"{option} lists no variable. Give at least one.")
    return listed


def source_columns(variable: Hashable, frame: pd.DataFrame) -> list[Hashable]:
    """Return the columns that make one variable."""
    if isinstance(variable, MultipleResponse):
        return [variable.options] if isinstance(variable.options, str) else list(variable.options)
    return list(variable) if isinstance(variable, tuple) and variable not in frame.columns else [variable]


def only_used(data: Any, rows: Variables, columns: Variables, design: Iterable[Any]) -> Any:
    """Keep the columns of a Polars frame that the sides or the design name, since each must be converted."""
    if not is_polars(data):
        return data
    listed = list_side(rows, "rows") + list_side(columns, "columns")
    names = [name for variable in listed for name in source_columns(variable, data)]
    names += filter(np.isscalar, design)
    return data[list(dict.fromkeys(names))] if set(data.columns).issuperset(names) else data


def crossed_frame(data: Any) -> pd.DataFrame:
    """Take the individuals of a cross-tabulation, in which all text is levels."""
    return answer_frame(as_pandas(data, texts_are_levels=True) if is_polars(data) else data)


def read_side(
    frame: pd.DataFrame, variables: Variables, option: str, missing: str, individuals: float
) -> list[Part]:
    """Read a list as parts to stack, and a tuple as variables to combine."""
    parts = [
        _options(frame, one, option)
        if isinstance(one, MultipleResponse)
        else _combined(frame, one, option, missing, individuals)
        for one in list_side(variables, option)
    ]
    if len(parts) == 1 and len(set(parts[0].lines)) == len(parts[0].lines):
        return parts
    names = pd.Index([part.name for part in parts], tupleize_cols=False)
    if repeated := repeats(names):
        raise ValueError(f"{option} has {repeated} twice. List each once, with its own name.")
    if repeated := repeats(line_labels(parts)):
        raise ValueError(f"More than one of the {option} would be named {repeated}. Rename a level.")
    return parts


def line_labels(parts: Sequence[Part]) -> pd.Index:
    """Label the lines by their levels, or by ``variable:level`` if there are several variables."""
    if len(parts) == 1:
        return pd.Index(parts[0].lines, name=parts[0].name, tupleize_cols=False)
    return pd.Index([f"{part.name}:{line}" for part in parts for line in part.lines])


def _combined(
    frame: pd.DataFrame, variables: Hashable, option: str, missing: str, individuals: float
) -> Part:
    responses = Responses.read(frame, positions(source_columns(variables, frame), frame.columns, option))
    responses.check_levels(individuals)
    answers = responses.answers(missing == "category")
    levels = [
        [*question.levels, MISSING][:count]
        for question, count in zip(responses.questions, answers.answered, strict=True)
    ]
    if len(levels) == 1:
        return Part(
            responses.questions[0].name, responses.questions, responses.codes, [len(levels[0])], levels[0]
        )

    known = ~answers.incomplete()
    codes, combinations = np.zeros(np.count_nonzero(known), np.int64), [""]
    for own, given in zip(levels, answers.codes, strict=True):
        places, pairs = factorize(pd.Series(codes * len(own) + given[known], copy=False))
        codes = places.astype(np.int64)
        combinations = [f"{combinations[pair // len(own)]} & {own[pair % len(own)]}" for pair in pairs]
    lines: list[Hashable] = [line.removeprefix(" & ") for line in combinations]
    name = " & ".join(str(question.name) for question in responses.questions)
    if not lines:
        raise ValueError(f'Nobody answered all of {quote(name)}. Stack them, or use missing="category".')
    if len(lines) >= MAX_LEVELS:
        raise ValueError(f"{quote(name)} has {len(lines):,} combinations. Combine fewer variables.")
    combined = np.full((1, len(frame)), len(lines), np.uint16)
    combined[0, known] = codes
    return Part(
        name,
        [Question(name, lines, not known.all(), lines)],
        combined,
        [len(lines)],
        lines,
    )


def _options(frame: pd.DataFrame, group: MultipleResponse, option: str) -> Part:
    columns = frame.iloc[:, positions(group.options, frame.columns, option)]
    chosen = _all_chosen(columns, group.chosen)
    if not chosen.any():
        raise ValueError(f"Nobody chose an option of {quote(group.name)}. Check its options, and chosen=.")
    levels: list[Hashable] = ["chosen", "not chosen"]
    names: list[Any] = columns.columns.tolist()
    questions = [Question(name, levels, False, levels) for name in names]
    return Part(group.name, questions, (~chosen).astype(np.uint8), [1] * len(questions), names)


def _all_chosen(columns: pd.DataFrame, marks: Any) -> np.typing.NDArray[np.bool_]:
    """Return options by individuals."""
    if marks is None and len(dtypes := set(columns.dtypes.tolist())) == 1 and is_plain(dtypes.pop()):
        values = columns.to_numpy().T
        chosen: np.typing.NDArray[np.bool_] = np.ascontiguousarray(values == 1)
        if np.count_nonzero(chosen) == np.count_nonzero(values):
            return chosen
    return np.array([_chosen(name, column, marks) for name, column in columns.items()])


def _chosen(name: Hashable, column: "pd.Series[Any]", marks: Any) -> np.typing.NDArray[np.bool_]:
    if marks is not None:
        return column.isin(marks if isinstance(marks, list) else [marks]).to_numpy()
    codes, levels = factorize(column)
    if not set(levels) <= {0, 1}:
        raise ValueError(f"Column {quote(name)} is not 0 and 1. Say with chosen= what marks a chosen option.")
    return np.asarray(codes == (levels.index(1) if 1 in levels else len(levels)))
