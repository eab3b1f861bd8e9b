"""Transformers that prepare variables for CA and MCA. Each remembers its fit, and returns a pandas frame."""

from ._classes import LimitClasses, MeanSdClasses, QuantileClasses
from ._doubling import DoubleRanks, DoubleRatings
from ._rare import MergeRare

__all__ = ["DoubleRanks", "DoubleRatings", "LimitClasses", "MeanSdClasses", "MergeRare", "QuantileClasses"]
