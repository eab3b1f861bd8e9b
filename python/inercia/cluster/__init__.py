"""Clustering of points with masses."""
