import pandas as pd

from tests.test_docs import blocks


def test_both_networks_recover_the_three_kinds_of_people():
    found = {}
    exec("\n".join(blocks("docs/neural-recipes.md", "python")), found)
    # Chance would give a third.
    assert pd.crosstab(found["cells"], found["kind"]).max(axis=1).sum() > 0.9 * 400
    assert found["accuracy"].mean() > 0.9
