"""What a factor model knows of its sample: the correlations, and how to draw more like them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.kernels._arguments import Floats
from inercia.kernels._latent import Source
from inercia.resample._design import Design, widening
from inercia.resample._intervals import few_units_factor
from inercia.tables._kept import Kept, keep_table
from inercia.tables._matrix import SINGULAR, CovarianceMatrix, collinear, correlations_of, spectrum
from inercia.tables._numeric import NumericTable
from inercia.tables._variables import as_frame

Chooser = Callable[[pd.Index], pd.Index]


@dataclass(frozen=True, eq=False)
class Individuals:
    """The rows behind a sample's correlations."""

    table: Kept[NumericTable]
    design: Design
    means: Floats


@dataclass(frozen=True, eq=False)
class CovarianceSample:
    """The variables ``labels``, out of the ``offered`` ones. Deviations have the divisor n.

    ``eigenvalues`` rise, and go with the columns of ``eigenvectors``. A matrix has no ``individuals``.
    """

    offered: pd.Index
    named: bool
    labels: pd.Index
    n: int
    correlations: Floats
    deviations: Floats
    eigenvalues: Floats
    eigenvectors: Floats
    individuals: Individuals | None

    @classmethod
    def of_rows(cls, X: Any, choose: Chooser, **options: Any) -> Self:
        """Read the columns that ``choose`` picks, with the ``options`` of `Design.read`."""
        named, plain = hasattr(X, "columns"), all(given is None for given in options.values())
        frame = as_frame(X) if named else pd.DataFrame(NumericTable.read(X).arrays[0], copy=False)
        design, used = (Design.simple(len(frame)), []) if plain else Design.read(frame, None, **options)
        offered = frame.columns.drop(used) if used else frame.columns
        labels = choose(offered)
        whole = labels.equals(frame.columns)
        table = NumericTable.read((frame if named else X) if whole else frame[labels])
        if table.shape[0] == table.shape[1] > 1 and np.allclose(cells := table.to_numpy(), cells.T, atol=0):
            raise ValueError(
                "X is symmetric, like correlations and unlike rows of data. Use fit_matrix(X, n)."
            )
        weights, n = None if plain else design.weights.masses, int(design.weights.frequencies.sum())
        moments = table.moments(weights)
        if n < 3:
            raise ValueError(f"There is no factor to find in {n} sample{'s' * (n > 1)}. Give more rows.")
        means, covariances = moments.means[0], moments.matrices[0] / moments.totals[0]
        if (constant := np.diag(covariances) <= (1e-15 * means) ** 2).any():
            raise ValueError(
                f"Column {listing(labels[constant])} is constant, so it has no correlations. Drop it."
            )
        individuals = Individuals(keep_table(table, moments, weights), design, means)
        return cls._of(offered, named, labels, n, covariances, individuals)

    @classmethod
    def of_matrix(cls, matrix: Any, n: int, choose: Chooser) -> Self:
        """Read correlations, or covariances with the divisor n - 1."""
        given = CovarianceMatrix.read(matrix, n)
        labels = choose(given.labels)
        places = given.labels.get_indexer(labels)
        if given.n <= len(labels):
            raise ValueError(
                f"n={given.n} is too small for {len(labels):,} variables. Give the number of individuals."
            )
        covariances = given.values[np.ix_(places, places)] * (1 - 1 / given.n)
        return cls._of(given.labels, given.named, labels, given.n, covariances, None)

    @classmethod
    def _of(
        cls,
        offered: pd.Index,
        named: bool,
        labels: pd.Index,
        n: int,
        covariances: Floats,
        rows: Individuals | None,
    ) -> Self:
        if len(labels) < 2:
            raise ValueError(
                f"There are no correlations among {len(labels)} feature(s). Give more variables."
            )
        correlations, deviations = correlations_of(covariances)
        return cls(offered, named, labels, n, correlations, deviations, *spectrum(correlations, labels), rows)

    @property
    def singularity(self) -> str:
        """Why the correlations have no inverse, or nothing if they have one."""
        if self.eigenvalues[0] >= SINGULAR:
            return ""
        if self.n <= len(self.labels):
            return f"There are only {self.n:,} rows for {len(self.labels):,} variables"
        faulty = listing(collinear(self.eigenvalues, self.eigenvectors, self.labels))
        return f"The columns {faulty} are collinear (one follows from the others)"

    def require_inverse(self, remedy: str = "") -> None:
        """Refuse correlations that have no likelihood."""
        if self.singularity:
            raise ValueError(
                f"{self.singularity}, so the correlations are not positive definite and have no likelihood. "
                f"Use fewer of the variables{remedy}."
            )

    def power(self, exponent: float) -> Floats:
        """Return a power of the correlations, within the space that they span."""
        kept = self.eigenvalues >= SINGULAR
        vectors = self.eigenvectors[:, kept]
        matrix: Floats = vectors * self.eigenvalues[kept] ** exponent @ vectors.T
        return matrix

    @property
    def simple(self) -> bool:
        """Whether this is a simple random sample, as chi-square tests and standard errors assume."""
        return self.individuals is None or self.individuals.design.exchangeable

    @property
    def unit(self) -> str:
        """What is resampled."""
        return "normal samples, from the matrix" if self.individuals is None else self.individuals.design.unit

    def standardized(self) -> Source:
        """Return the sample in standard units, to be resampled."""
        if self.individuals is None:
            return Source(self.power(0.5), None, self.n - 1)
        table = self.individuals.table.read()
        rows, design = self.individuals.design.merged(table.vectors())
        return Source((table.take(rows).to_numpy() - self.individuals.means) / self.deviations, design, 0)

    def moved_to(self, source: Source, implied: Floats) -> Source:
        """Give the `standardized` sample exactly the ``implied`` covariances (Bollen and Stine's null)."""
        values, vectors = np.linalg.eigh(implied)
        root = vectors * np.sqrt(values) @ vectors.T
        return source._replace(
            data=root if source.design is None else source.data @ (self.power(-0.5) @ root)
        )

    def widening(self, source: Source) -> float:
        """Return the allowance for a sample of few units."""
        return few_units_factor(np.ones(1), self.n) if source.design is None else widening(source.design)
