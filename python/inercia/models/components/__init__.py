"""Regression on a few components: PLS and PCR."""
