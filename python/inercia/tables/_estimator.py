"""What scikit-learn asks of every estimator: whether it is fitted, and the names of its input and output."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from inercia._errors import listing

from ._numeric import FittedColumns


class Estimator(BaseEstimator):
    """A subclass sets ``_fitted_columns`` when its fit has succeeded."""

    _fitted_columns: FittedColumns

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the fit was given."""
        self._require_fit()
        return len(self._fitted_columns.labels)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The labels of those columns, if they are all text."""
        self._require_fit()
        if not all(isinstance(label, str) for label in self._fitted_columns.labels):
            raise AttributeError("The fitted data have no column names.")
        return np.array(self._fitted_columns.labels, object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted_columns")

    def _require_fit(self) -> None:
        if not hasattr(self, "_fitted_columns"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")


class Transformer(TransformerMixin, Estimator):
    """An estimator with ``transform``, and so with ``set_output``."""

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns of ``transform``'s result. ``input_features`` names those of a fitted array."""
        count, fitted = self.n_features_in_, self._fitted_columns
        has_names = hasattr(self, "feature_names_in_")
        if input_features is None:
            inputs = list(fitted.labels) if fitted.named or has_names else [f"x{k}" for k in range(count)]
        elif has_names:
            # Columns are matched by label, so their order and any others do not matter.
            inputs = list(fitted.labels)
            if len(absent := fitted.labels.difference(list(input_features))):
                raise ValueError(
                    f"input_features is not equal to feature_names_in_: it lacks {listing(absent)}."
                )
        elif len(inputs := list(input_features)) != count:
            raise ValueError(
                f"input_features should have length equal to the {count} fitted columns, not {len(inputs)}."
            )
        return np.array([str(name) for name in self._output_names(inputs)], object)

    def _output_names(self, inputs: list[Hashable]) -> Iterable[Hashable]:
        raise NotImplementedError
