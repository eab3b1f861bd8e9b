"""Dissimilarities: classical multidimensional scaling."""
