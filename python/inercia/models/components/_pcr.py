"""Principal component regression."""

from sklearn.utils import RegressorTags, Tags

from ._method import ComponentRegression


class PCR(ComponentRegression):
    """Regression on the first principal components of the predictors.

    It has the parameters, attributes and methods of `PLS`.

    Examples
    --------
    >>> model = PCR(1).fit([[0, 0], [1, 2], [2, 4]], [1, 3, 5])
    >>> model.coef_.round(12).tolist()
    [1.0, 0.5]
    """

    _principal = True

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.regressor_tags = RegressorTags(poor_score=True)  # The components do not look at the response.
        return tags
