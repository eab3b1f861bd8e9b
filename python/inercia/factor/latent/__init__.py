"""Common factors behind the variables: exploratory and confirmatory factor analysis."""
