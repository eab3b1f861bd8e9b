"""Correspondence analysis and its family, with the uncertainty included.

The names below mean the same wherever a docstring says nothing more about them.

Parameters
----------
X : frame or array
    The data: a pandas or Polars frame, or an array. New data are matched by column label if they have labels.
y : array or column label
    The response. A method that has none ignores it.
sample_weight : array or column label, optional
    Sampling weights, whose scale changes nothing.
frequency : array or column label, optional
    Counts of identical rows. The results are those of repeating the rows.
strata, clusters : array or column label, optional
    The stratum and the primary sampling unit of each row. They shape tests and intervals, and no estimate.
supplementary_rows : list of row labels, optional
    Rows that are placed on the axes without shaping them.
totals : {"auto", "keep"}
    Whether to look for lines of totals and set them aside, with a warning.
of : {"rows", "columns"}
    The side of the table that is meant.
n_resamples : int
    The number of replicates.
alpha : float
    The level at which a test counts as significant.
confidence : float
    The level of intervals and regions.
early_stopping : bool
    End a simulation at the 20th replicate that reaches the observed value.
keep_replicates : bool
    False keeps summaries in place of the replicates, in constant memory.
random_state : int, generator or None
    The seed. None draws one, which the result records.
n_jobs : int or None
    Threads; None uses every core. The result does not depend on it.
client : dask.distributed.Client, optional
    Run the replicates on its workers. The result does not depend on it.
checkpoint : path, optional
    Save progress in this file. The same call resumes from it, and more replicates extend it.
matrix : frame or array
    Correlations, or covariances with the divisor n - 1.
n : int
    The number of individuals behind ``matrix``.
axes : pair of int
    The axes to draw, counted from 1.
ax : matplotlib.axes.Axes, optional
    Where to draw: by default on a new figure. Every plot returns its ``Axes``.
input_features
    As in scikit-learn's ``get_feature_names_out``.

Attributes
----------
n_features_in_ : int
    The number of columns that ``fit`` was given.
notes_, notes : list of str
    What was set aside, and anything suspicious. Each is also issued as an `InerciaWarning`.
statistic, df, pvalue
    A test's observed statistic, its degrees of freedom, and its p-value.
seed : int or None
    Pass it as ``random_state`` to repeat the run. It is None where nothing was random.
"""

import lazy_loader

# The public names are listed in __init__.pyi, and imported on first use: scikit-learn alone takes a second.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # type: ignore[no-untyped-call]
