import numpy as np
import pandas as pd
import pytest

import inercia as ia

LEVELS = ["never", "rarely", "sometimes", "often", "always"]


@pytest.fixture(scope="session")
def answers():
    """Twelve questions of five levels. Half are mostly noise, so their categories pile up at the centre."""
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(400, 2)) @ (rng.normal(size=(2, 12)) * np.repeat([1, 0.1], 6))
    codes = np.digitize(traits + rng.normal(size=(400, 12)), [-1.2, -0.4, 0.4, 1.2])
    return pd.DataFrame(
        {f"question {q}": pd.Categorical.from_codes(codes[:, q], LEVELS, ordered=q < 2) for q in range(12)}
    )


@pytest.fixture(scope="session")
def mca(answers):
    return ia.MCA().fit(answers)
