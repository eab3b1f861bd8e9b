"""Summaries and plots, drawn from plain arrays and frames."""
