"""Trees of binary splits that explain a response."""
