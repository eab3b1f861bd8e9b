"""Which axes a bootstrap can be trusted on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats, Integers
from inercia.views._text import axis_names

# Two equal singular values come apart by a Rayleigh variable: this many standard errors, one time in forty.
_APART = np.sqrt(-2 * np.log(0.025))


@dataclass(frozen=True)
class AxisSupport:
    """Each axis is supported, or not significant, or too close to a neighbour to have a direction of its own.

    Attributes
    ----------
    gaps : array
        From each axis to the next, in standard errors. It is infinite after the last axis that exists.
    n_significant : int
    """

    gaps: Floats
    n_significant: int

    @property
    def _groups(self) -> Integers:
        """Number the runs of close axes."""
        return np.concatenate([[0], np.cumsum(self.gaps > _APART)])

    @property
    def _sizes(self) -> Integers:
        """Count the axes in each axis's run, with the one after the last if that is close."""
        return np.bincount(self._groups)[self._groups[:-1]]

    @property
    def supported(self) -> np.typing.NDArray[np.bool_]:
        """Whether each axis is significant and apart from its neighbours."""
        return np.asarray((self._sizes == 1) & (np.arange(len(self.gaps)) < self.n_significant))

    @property
    def rotatable(self) -> np.typing.NDArray[np.bool_]:
        """Whether each axis is in a run of close axes that is supported as a whole.

        A run that fades into noise is not: rotating noise to fit would make it look stable.
        """
        first_weak = self._groups[min(self.n_significant, len(self.gaps))]
        return np.asarray((self._sizes > 1) & (self._groups[:-1] < first_weak))

    def run_end(self, axis: int) -> int:
        """Count the axes up to the last one that is close to ``axis``, itself included."""
        return int(np.count_nonzero(self._groups[:-1] <= self._groups[axis]))

    def blocks(self) -> Integers:
        """Give the axes that are to be aligned together the same number."""
        return np.where(self.rotatable, self._groups[:-1], -1 - np.arange(len(self.gaps)))

    def frame(self, count: int, rotated: bool) -> pd.DataFrame:
        """Tabulate the first ``count`` axes."""
        columns = {
            "significant": np.arange(len(self.gaps)) < self.n_significant,
            "apart": self._sizes == 1,
            "rotated": self.rotatable & rotated,
            "supported": self.supported,
        }
        return pd.DataFrame({name: flags[:count] for name, flags in columns.items()}, axis_names(count))

    def notes(self, axes: Sequence[int], rotated: bool) -> list[str]:
        """Say what is wrong with these axes, counted from 0."""
        notes = []
        weak = [axis + 1 for axis in sorted(axes) if axis >= self.n_significant]
        for axis in (axis for axis in axes if axis < self.n_significant):
            run = (np.flatnonzero(self._groups == self._groups[axis]) + 1).tolist()
            close = f"{_axes_are(run)} too close to tell apart"
            if self.rotatable[axis] and rotated:
                notes.append(
                    f"{close}. They were aligned by rotation, so regions show positions within them."
                )
            elif len(run) > 1:
                notes.append(f"{close}: do not rely on regions there.")
        if weak:
            notes.append(f"{_axes_are(weak)} not significant: do not rely on regions there.")
        return list(dict.fromkeys(notes))


def _axes_are(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"Axis {numbers[0]} is"
    return f"Axes {numbers[0]} {'and' if len(numbers) == 2 else 'to'} {numbers[-1]} are"
