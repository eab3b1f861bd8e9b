"""The calibration study: the level of each default test, and the coverage of each default region."""
