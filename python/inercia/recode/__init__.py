"""Transformers that prepare variables for CA and MCA. Each remembers its fit, and returns a pandas frame.

Parameters
----------
columns : list of labels, optional
    Those to recode: by default every column of a suitable type. The others pass through.

Attributes
----------
rules_ : dict
    What was learnt for each column: the limits of classes, the ends of a scale, or each level's new label.
"""

from ._classes import LimitClasses, MeanSdClasses, QuantileClasses
from ._doubling import DoubleRanks, DoubleRatings
from ._rare import MergeRare

__all__ = ["DoubleRanks", "DoubleRatings", "LimitClasses", "MeanSdClasses", "MergeRare", "QuantileClasses"]
