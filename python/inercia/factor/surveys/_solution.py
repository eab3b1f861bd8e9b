"""The multiple correspondence analysis of coded answers, as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import quote
from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._survey_replicates import McaMethod
from inercia.tables._responses import Responses
from inercia.views._text import axis_names

Missing: TypeAlias = Literal["passive", "category", "impute"]

_NOISE = 1e-13
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class BurtTable:
    """The weighted Burt table of every slot, completed if ``imputed``, and the slots that are analysed."""

    responses: Responses
    missing: Missing
    weights: Floats
    cells: Floats
    active: Integers
    imputed: kernels.Imputed | None

    @classmethod
    def of(
        cls,
        responses: Responses,
        weights: Floats,
        missing: Missing,
        passive: Integers,
        axes: int,
        cells: Floats | None = None,
    ) -> Self:
        """Cross the answers, unless their ``cells`` are given. Imputation uses ``axes`` axes."""
        answers = responses.answers(missing == "category")
        cells, imputed = kernels.burt_table(answers, weights) if cells is None else cells, None
        chosen = (cells.diagonal() > 0) & (~responses.is_missing | (missing == "category"))
        for question in np.flatnonzero(np.bincount(responses.question_of_slot, chosen) == 0):
            raise ValueError(
                f"Column {quote(responses.questions[question].name)} has no answers with any weight. Drop it."
            )
        dimensions = int(chosen.sum()) - len(responses.questions)
        if missing == "impute" and responses.is_missing.any():
            # With no dimension left for noise, nothing would shrink the imputed values.
            imputed = kernels.impute(answers, weights, max(1, min(axes, dimensions - 1)))
            cells = imputed.burt
        chosen[passive] = False
        if not chosen.any():
            raise ValueError("Every category is passive. Leave some active.")
        return cls(responses, missing, weights, cells, np.flatnonzero(chosen), imputed)

    @cached_property
    def answers(self) -> kernels.Answers:
        """The codes, as the kernels take them."""
        return self.responses.answers(self.missing == "category")

    @property
    def n_questions(self) -> int:
        """Q, which counts questions whose categories are all passive too."""
        return len(self.responses.questions)

    @cached_property
    def margins(self) -> Floats:
        """The weight of the individuals in each slot."""
        margins: Floats = self.cells[: self.answers.sizes[0]].sum(axis=0)
        return margins

    @cached_property
    def masses(self) -> Floats:
        """The share of each active category in all the answers."""
        masses: Floats = self.margins[self.active] / self.margins.sum()
        return masses

    @cached_property
    def matrix(self) -> Floats:
        """The standardized residuals of the active categories."""
        return kernels.association(self.cells, self.answers, self.active)

    @cached_property
    def within(self) -> np.typing.NDArray[np.bool_]:
        """Which pairs of active categories belong to one question."""
        questions = self.responses.question_of_slot[self.active]
        return np.equal.outer(questions, questions)

    def eigenpairs(self, matrix: Floats, count: int) -> kernels.Svd:
        """Decompose a positive semi-definite matrix on the categories. Axes point at the farthest one."""
        labels = self.responses.labels[self.active]
        return kernels.leading_svd(
            matrix,
            count,
            noise=_NOISE,
            row_masses=self.masses,
            tie_break=lambda tied: min(tied, key=labels.__getitem__),
        )

    def profiles(self, responses: Responses) -> Floats:
        """Return the profiles of a few individuals over the active categories, imputed if the fit was."""
        slots = (
            np.arange(len(self.margins))
            if responses is self.responses
            else responses.slots_in(self.responses)
        )
        answers = responses.answers(True)
        if self.imputed is None:
            return kernels.individual_sums(answers, np.equal.outer(slots, self.active) / self.n_questions)
        # The kernel needs every fitted level, and a code for a missing answer, in each question.
        levels = self.answers.answered
        fitted_starts, starts = (np.cumsum(sizes) - sizes for sizes in (self.answers.sizes, answers.sizes))
        question = responses.question_of_slot
        recoded = np.where(responses.is_missing, levels[question], slots - fitted_starts[question])
        widened = kernels.Answers(
            recoded[answers.codes + starts[:, None]].astype(np.uint16), levels + 1, levels
        )
        own = (
            np.arange(len(self.margins))
            + (np.cumsum(levels + 1) - levels - 1 - fitted_starts)[self.responses.question_of_slot]
        )
        model = np.zeros((len(self.imputed.model), (levels + 1).sum()))
        model[:, own] = self.imputed.model
        return kernels.completed_indicators(widened, model)[:, own[self.active]] / self.n_questions


@dataclass(frozen=True, eq=False)
class McaSolution:
    """The axes of one method. ``svd`` is on its scale, and ``variances`` on that of the individuals."""

    table: BurtTable
    method: McaMethod
    svd: kernels.Svd
    variances: Floats
    inertias: Floats
    loadings: Floats | None = None
    converged: bool = True
    abandoned: int = 0  # Axes that joint CA gave up in order to converge.

    @classmethod
    def of(cls, table: BurtTable, method: McaMethod, count: int) -> Self:
        """Find at most ``count`` axes."""
        matrix, questions = table.matrix, table.n_questions
        values, vectors, _ = table.eigenpairs(matrix, count)
        exists = values.size > 0
        if method == "indicator":
            return cls(
                table,
                method,
                kernels.Svd(np.sqrt(values), vectors, vectors),
                values,
                matrix.diagonal() * exists,
            )
        if method == "burt":
            return cls(
                table,
                method,
                kernels.Svd(values, vectors, vectors),
                values,
                np.sum(matrix**2, axis=1) * exists,
            )
        between = np.sum(matrix**2, axis=1, where=~table.within)
        between *= between.sum() > _NOISE**2
        adjusted = adjusted_values(values, questions)
        vectors = vectors[:, : len(adjusted)]
        if method == "adjusted" or not adjusted.size:
            svd = kernels.Svd(adjusted, vectors, vectors)
            return cls(table, method, svd, values[: len(adjusted)], between * questions / (questions - 1))
        of_category = table.responses.question_of_slot[table.active]
        # With more axes than the tables between questions support, the loadings grow without bound.
        for axes in range(len(adjusted), 0, -1):
            loadings, converged = kernels.joint_loadings(
                matrix, of_category, (vectors * np.sqrt(adjusted))[:, :axes]
            )
            if converged:
                break
        fitted = loadings @ loadings.T
        svd = table.eigenpairs(fitted, axes)
        variances = np.sum(svd.left * (matrix @ svd.left), axis=0)
        inertias = between + np.sum(fitted**2, axis=1, where=table.within)
        return cls(table, method, svd, variances, inertias, loadings, converged, len(adjusted) - axes)

    @property
    def eigenvalues(self) -> Floats:
        """The inertia of each axis, on the method's scale."""
        return self.svd.values**2

    @cached_property
    def standard(self) -> Floats:
        """The standard coordinates of the categories."""
        return self.svd.left / np.sqrt(self.table.masses)[:, None]

    def categories(self) -> Cloud:
        """Return the active categories."""
        table = self.table
        labels, principal = table.responses.names(table.active), self.standard * self.svd.values
        return Cloud(labels, principal, self.eigenvalues, table.masses, self.inertias / table.masses)

    def individuals(self, responses: Responses, masses: Floats, active: bool) -> Cloud:
        """Place each individual at the centred average of their categories' standard coordinates."""
        table, questions = self.table, self.table.n_questions
        slots = (
            np.arange(len(table.margins))
            if responses is table.responses
            else responses.slots_in(table.responses)
        )
        if table.missing == "category" and (slots < 0).any():
            name = responses.questions[responses.question_of_slot[slots.argmin()]].name
            raise ValueError(
                f'Column {quote(name)} has a missing answer, and had none in the fit. Use missing="passive".'
            )
        # The last column is the squared distance. The last row serves slots that the fit lacks.
        terms = np.zeros((len(table.margins) + 1, self.standard.shape[1] + 1))
        terms[table.active] = np.column_stack([self.standard, 1 / (questions * table.masses) - 2]) / questions
        terms += np.append(-table.masses @ self.standard, table.masses.sum()) / questions
        sums = kernels.individual_sums(responses.answers(True), terms[slots])
        if table.imputed is not None:
            lacking = np.flatnonzero(responses.answers().incomplete())
            for rows in np.split(lacking, np.arange(_CHUNK, len(lacking), _CHUNK)):
                centred = table.profiles(responses.take(rows)) - table.masses
                sums[rows] = np.column_stack([centred @ self.standard, centred**2 @ (1 / table.masses)])
        distances = np.maximum(sums[:, -1], 0, out=sums[:, -1])
        return Cloud(responses.rows, sums[:, :-1], self.variances, masses, distances, active)

    def diagonal_inertia(self) -> float:
        """Return the sum of squares of the blocks within questions."""
        matrix = self.table.matrix if self.loadings is None else self.loadings @ self.loadings.T
        return float(np.sum(matrix**2, where=self.table.within))

    def rates(self) -> pd.DataFrame:
        """Return the adjusted eigenvalues, with Greenacre's and Benzécri's shares."""
        table, questions = self.table, self.table.n_questions
        adjusted = adjusted_values(np.asarray(np.linalg.eigvalsh(table.matrix)[::-1], float), questions) ** 2
        total = np.sum(table.matrix**2, where=~table.within) * questions / (questions - 1)
        columns = {"adjusted": adjusted, "greenacre": adjusted / total, "benzecri": adjusted / adjusted.sum()}
        return pd.DataFrame(columns, axis_names(len(adjusted)))


def adjusted_values(indicator: Floats, questions: int) -> Floats:
    """Return the adjusted singular values, which exist for the eigenvalues above 1 / Q."""
    excess = (questions * indicator - 1) / (questions - 1)
    return excess[excess > 1e-10]
