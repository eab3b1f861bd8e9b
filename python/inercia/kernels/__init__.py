"""The compiled back end: arrays in, arrays out."""

from ._cluster import linkage_of_codes, linkage_of_distances, linkage_of_points
from ._loader import ISA, available_isas

__all__ = ["ISA", "available_isas", "linkage_of_codes", "linkage_of_distances", "linkage_of_points"]
