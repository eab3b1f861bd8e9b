"""Measures each of some variables against groups, or against axes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia._errors import check_choice, listing, quote, repeats, warn
from inercia.kernels._arguments import Floats
from inercia.resample._run import RandomState, Run
from inercia.tables._labelled import Labels, positions
from inercia.tables._variables import Category, Number, read_variables
from inercia.tables._weights import RowWeights
from inercia.views._text import axis_names

from ._contrasts import Contrast, contrast_number, ratio
from ._crosstab import contrast_category
from ._description import AxesDescription, GroupDescription, active_note
from ._design_effects import allow_for, group_effects, shrinkage
from ._links import CentredAxes


@dataclass(frozen=True, eq=False)
class Describer:
    """The variables to describe with, and which of them built what is being described."""

    rows: pd.Index
    variables: list[Number | Category]
    weights: RowWeights
    built: list[bool]
    nominal: bool

    @classmethod
    def read(
        cls,
        frame: pd.DataFrame,
        weights: RowWeights,
        fitted: pd.Index | None,
        categorical: Labels | None,
        active: Labels | None,
        nominal: bool,
    ) -> Self:
        """Unless listed, the active variables are those ``fitted``, or all of them if that is unknown."""
        variables = list(read_variables(frame, categorical, weights.frequencies))
        if active is not None:
            built = np.isin(np.arange(len(variables)), positions(active, frame.columns, "active")).tolist()
        elif fitted is None or (len(fitted) and frame.columns.equals(pd.RangeIndex(len(variables)))):
            built = [True] * len(variables)
        else:
            known = set(fitted)
            built = [not known.isdisjoint([one.name, *one.features]) for one in variables]
        describer = cls(frame.index, variables, weights, built, bool(nominal))
        if repeated := repeats(describer.features):
            raise ValueError(f"More than one variable or category would be named {repeated}. Rename one.")
        return describer

    @cached_property
    def names(self) -> pd.Index:
        """The name of each variable."""
        return _index([variable.name for variable in self.variables])

    @cached_property
    def features(self) -> pd.Index:
        """The name of each number and category."""
        return _index([feature for variable in self.variables for feature in variable.features])

    def by_groups(
        self, groups: Category, to_centres: Callable[[], Floats], chi_square: str, random_state: RandomState
    ) -> GroupDescription:
        """Describe groups. ``to_centres`` gives the squared distances from the rows to their centres."""
        check_choice("chi_square", chi_square, ("auto", "pearson"))
        run = Run.start(random_state, None)
        contrasts = [
            self._contrast(variable, groups, run if chi_square == "auto" and tested else None)
            for variable, tested in zip(self.variables, self._tested, strict=True)
        ]
        levels = groups.levels.rename(groups.name)
        for variable, contrast in zip(self.variables, contrasts, strict=True):
            if len(empty := levels[contrast.counts == 0]):
                warn(f"{quote(variable.name)} has no values in group {listing(empty)}, and so no mean.")
        v_tests = pd.DataFrame(np.vstack([one.v_tests for one in contrasts]), self.features, levels)
        sizes = np.bincount(groups.codes, self.weights.frequencies, len(levels)).astype(np.int64)
        return GroupDescription(
            *self._shared(v_tests, np.vstack([one.pvalues for one in contrasts]), "groups"),
            pd.Series(sizes, levels, name="size"),
            pd.DataFrame(np.vstack([one.means for one in contrasts]), self.features, levels),
            pd.Series(np.concatenate([one.overall for one in contrasts]), self.features, name="overall"),
            self._tests(contrasts, Number, ["n", "eta2", "F", "df"], 1),
            self._tests(contrasts, Category, ["n", "cramers_v", "chi_square", "df"], 0.5),
            pd.Series([one.pvalue for one in contrasts], self.names, name="pvalue")[self._tested],
            run.seed,
            self.rows,
            groups,
            to_centres,
        )

    def by_axes(self, points: Floats) -> AxesDescription:
        """Describe the axes on which the rows are ``points``."""
        links = list(map(CentredAxes.of(points, self.weights).link, self.variables))
        numeric = self._by_feature([isinstance(variable, Number) for variable in self.variables])

        def frame(part: str, index: pd.Index) -> pd.DataFrame:
            return pd.DataFrame(
                np.vstack([getattr(link, part) for link in links]), index, axis_names(points.shape[1])
            )

        places = frame("places", self.features)
        return AxesDescription(
            *self._shared(
                frame("v_tests", self.features), frame("pvalues", self.features).to_numpy(), "axes"
            ),
            places[numeric],
            places[~numeric],
            frame("effects", self.features)[~numeric],
            frame("eta2", self.names),
            frame("pvalue", self.names)[self._tested],
        )

    @cached_property
    def _tested(self) -> np.typing.NDArray[np.bool_]:
        return np.array([self.nominal or not built for built in self.built])

    def _by_feature(self, flags: Any) -> np.typing.NDArray[np.bool_]:
        return np.repeat(flags, [len(variable.features) for variable in self.variables])

    def _contrast(self, variable: Number | Category, groups: Category, run: Run | None) -> Contrast:
        if isinstance(variable, Number):
            contrast = contrast_number(variable.values, groups, self.weights)
        else:
            contrast = contrast_category(variable, groups, self.weights, run)
        if not self.weights.uneven:
            return contrast
        weights = self.weights.without(variable.missing)
        effects = ratio(group_effects(groups, weights), shrinkage(weights), 1)
        whole = allow_for(effects.max(), contrast.pvalue, contrast.df)
        return replace(contrast, pvalues=allow_for(effects, contrast.pvalues), pvalue=float(whole))

    def _shared(
        self, v_tests: pd.DataFrame, pvalues: Floats, built: str
    ) -> tuple[pd.DataFrame, pd.DataFrame, pd.Index, pd.Index, list[str]]:
        tested, active = self._by_feature(self._tested), self.names[self.built]
        return (
            v_tests,
            pd.DataFrame(pvalues[tested], self.features[tested], v_tests.columns),
            active,
            self.features[tested & self._by_feature(self.built)],
            active_note(active, self.nominal, built),
        )

    def _tests(self, contrasts: list[Contrast], kind: type, columns: list[str], power: float) -> pd.DataFrame:
        chosen = [k for k, variable in enumerate(self.variables) if isinstance(variable, kind)]
        lines = [
            (int(one.counts.sum()), one.strength**power, one.statistic, one.df)
            for one in map(contrasts.__getitem__, chosen)
        ]
        return pd.DataFrame(lines, self.names[chosen], columns)


def _index(labels: Sequence[Hashable]) -> pd.Index:
    return pd.Index(labels, tupleize_cols=False)
