"""format-1.ckpt was written by version 0.1.0 on AVX2, by `run(path, 300)`. Never write it again.

If these tests fail, users' checkpoints no longer resume: keep reading format 1, or say so in the changelog.
"""

import contextlib
import json
import shutil
import sqlite3
import zlib
from pathlib import Path

import numpy as np
import pytest

from inercia import kernels
from inercia.resample._run import Run

STORED = Path(__file__).with_name("format-1.ckpt")
# The standardized residuals of this table are exact in binary, so no library's rounding enters.
TABLE = [[48, 16], [16, 48]]
AXES = kernels.Svd(
    np.array([0.5]), np.sqrt([[0.5], [0.5]]) * [[1], [-1]], np.sqrt([[0.5], [0.5]]) * [[1], [-1]]
)


def run(checkpoint, count):
    call = Run.start(2027, 1, checkpoint=checkpoint)
    with call.plan(count, 1, "Test") as plan:
        null = kernels.simulate_fixed_margins([40, 50, 38], [64, 64], 0, plan, kernels.Tally(0.02))
    with call.plan(count, 0, "Bootstrap") as plan:
        boot = kernels.bootstrap_table(TABLE, AXES, 1, plan, deviation="total")
    return [null.values, null.reached, boot.eigenvalues, boot.rows.covariances]


def test_a_checkpoint_of_the_first_release_resumes(tmp_path):
    path = shutil.copy(STORED, tmp_path)
    if kernels.ISA != "avx2":
        with pytest.raises(ValueError, match="INERCIA_ISA=avx2"):
            run(path, 300)
        return
    for count in (300, 5000):
        for resumed, unbroken in zip(run(path, count), run(None, count), strict=True):
            np.testing.assert_array_equal(resumed, unbroken)
        assert (Path(path).read_bytes() == STORED.read_bytes()) == (count == 300)


def test_it_can_be_read_as_the_manual_says(tmp_path):
    with contextlib.closing(sqlite3.connect(shutil.copy(STORED, tmp_path))) as database:
        *fields, crc, data = database.execute(
            "SELECT * FROM arrays WHERE simulation = '1/0' AND kind = 'rows'"
        ).fetchone()
    assert crc == zlib.crc32("|".join(map(str, fields)).encode() + data)
    np.testing.assert_allclose(
        np.frombuffer(data, fields[-2]).reshape(json.loads(fields[-1])), run(None, 300)[0], atol=1e-15
    )
