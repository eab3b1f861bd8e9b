"""Models of named terms: linear and logistic regression, and mediation."""
