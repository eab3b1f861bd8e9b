"""What tells known groups apart: discriminant analysis."""
