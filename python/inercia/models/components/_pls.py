"""Partial least squares regression."""

from ._method import ComponentRegression


class PLS(ComponentRegression):
    """Regression on the components that have the largest covariance with the responses.

    The components are those to which NIPALS converges, for one response or several.

    Parameters
    ----------
    n_components : int or None
        At most; never past the rank. `cross_validate` helps to choose it.
    scale : bool
        Whether to standardize the predictors, with the divisor n - 1. Responses are only centred.
    categorical : labels, optional
        Predictors whose numbers are codes. A category has a column for each level but its first.

    Attributes
    ----------
    coefficients_, scores_, x_weights_, x_loadings_, y_loadings_, correlations_, r_squared_ : pandas.DataFrame
    coef_, intercept_, explained_inertia_ : array
    n_components_ : int
    notes_ : list of str

    Examples
    --------
    >>> model = PLS().fit([[0], [10], [20]], [1, 3, 5])
    >>> model.coefficients_.round(12).to_dict()
    {'y': {'(Intercept)': 1.0, 0: 0.2}}
    """

    _principal = False
