"""Surveys with known truth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Respondents:
    """Answers whose chances move linearly with some traits, so that k traits give exactly k real axes.

    ``sampling`` is "simple"; "weighted", which oversamples those who agree on the first two questions;
    "clustered", in 4 strata of 10 clusters with their own leanings on each question; or "break-offs".
    """

    n: int
    questions: int
    levels: int
    traits: tuple = ()
    sampling: str = "simple"
    unevenness: float = 0.5

    @cached_property
    def _model(self):
        rng = np.random.default_rng([self.questions, self.levels])
        shares = np.exp(self.unevenness * rng.normal(size=(self.questions, self.levels)))
        shares /= shares.sum(axis=1, keepdims=True)
        loadings = (
            rng.choice([-1, 1], (len(self.traits), self.questions, 1))
            * np.cos(
                np.multiply.outer(np.arange(1, len(self.traits) + 1), np.arange(self.levels) + 0.5)
                * np.pi
                / self.levels
            )[:, None]
        )
        loadings -= np.sum(loadings * shares, axis=2, keepdims=True)
        return shares, loadings / np.abs(loadings).max(axis=2, keepdims=True) * np.reshape(
            self.traits, (-1, 1, 1)
        )

    def population(self):
        """Return so many respondents that they stand for the population, which breaks off as samples do."""
        sampling = self.sampling if self.sampling == "break-offs" else "simple"
        return replace(self, n=500_000, sampling=sampling)(np.random.default_rng(0))[0]

    def __call__(self, rng):
        """Return a sample, and the options that describe its design."""
        if self.sampling == "weighted":
            answers = self._answers(rng, 6 * self.n)
            chances = np.where(answers[:, 0] == answers[:, 1], 1, 0.25) * rng.uniform(0.4, 1, len(answers))
            kept = np.flatnonzero(rng.random(len(answers)) < chances)[: self.n]
            return pd.DataFrame(answers[kept]), {"sample_weight": 1 / chances[kept]}
        if self.sampling == "clustered":
            clusters = np.arange(self.n) % 40
            answers = self._answers(rng, self.n + 40)
            # Part of each cluster repeats one answer. That adds no association only if there are no traits.
            repeats = rng.random((self.n, 1 if self.traits else self.questions)) < 0.3
            design = {"clusters": clusters, "strata": clusters % 4}
            return pd.DataFrame(np.where(repeats, answers[self.n + clusters], answers[: self.n])), design
        answers = pd.DataFrame(self._answers(rng, self.n))
        if self.sampling == "break-offs":
            last = np.where(
                rng.random(self.n) < 0.13, rng.integers(1, self.questions // 2 + 1, self.n), self.questions
            )
            answers = answers.mask(np.arange(self.questions) >= last[:, None])
        return answers, {}

    def _answers(self, rng, n):
        shares, loadings = self._model
        chances = shares * (1 + np.tensordot(rng.choice([-1.0, 1.0], (n, len(self.traits))), loadings, 1))
        return np.sum(
            chances.cumsum(axis=2)[:, :, :-1] < rng.random((n, self.questions, 1)), axis=2, dtype=np.int8
        )

    def __str__(self):
        traits = f", traits {' and '.join(map(str, self.traits))}" if self.traits else ""
        rare = ", rare levels" if self.unevenness > 1 else ""
        return f"{self.n:,} x {self.questions} x {self.levels}, {self.sampling}{rare}{traits}"
