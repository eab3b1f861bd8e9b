"""The compiled back end: arrays in, arrays out."""

from ._loader import ISA, available_isas

__all__ = ["ISA", "available_isas"]
