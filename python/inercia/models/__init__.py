"""Methods that explain a response: discriminant analysis, regressions and trees."""
