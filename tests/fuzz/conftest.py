import random

import pytest


@pytest.fixture
def fuzz(request, tmp_path):
    """Call ``check(rng, folder)`` with a seed for each case, and return the share of calls that said True."""

    def run(check, cases):
        results = []
        for seed in range(cases * request.config.getoption("--fuzz")):
            try:
                results.append(check(random.Random(seed), tmp_path))
            except BaseException as error:
                error.add_note(f"The seed was {seed}, and any file is in {tmp_path}.")
                raise
        return sum(map(bool, results)) / len(results)

    return run
