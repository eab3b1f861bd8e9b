"""One process makes every request of limits.py, under a cap on its memory."""

import json
import os
import re
import subprocess
import sys

import pytest

from . import limits

pytestmark = pytest.mark.capped


def test_requests_past_a_limit_are_refused_in_words_and_the_others_answered(tmp_path):
    # Each thread reserves address space, so the cap would otherwise depend on the cores.
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    command = [sys.executable, "-P", limits.__file__]
    answers = json.loads(subprocess.check_output(command, cwd=tmp_path, env=alone))

    wanted = {name: f"ValueError: .*{words}" for name, (_, words) in limits.REFUSED.items()}
    wanted |= {name: f"MemoryError: .*{words}" for name, (_, words) in limits.RUN_OUT.items()}
    wanted |= dict.fromkeys(limits.ANSWERED, "None")
    assert {name: answers[name] for name in wanted if not re.match(wanted[name], str(answers[name]))} == {}
    assert not list(tmp_path.iterdir())
