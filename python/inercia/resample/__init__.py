"""Seeds, progress, and the results of tests and bootstraps. It knows no method."""
