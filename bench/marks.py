"""Marks for single cases. `make bench ARGS="-m headline"` selects, and `ARGS="-m 'not slow'"` leaves out."""

import pytest


def headline(*values, slow=False, **options):
    return pytest.param(*values, marks=[pytest.mark.headline, *[pytest.mark.slow] * slow], **options)
