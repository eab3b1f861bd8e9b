"""Numeric and mixed variables: PCA, FAMD and MFA."""
