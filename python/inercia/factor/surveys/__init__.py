"""Categorical answers: multiple correspondence analysis."""
