import sys

import pytest

from inercia.resample import _run


@pytest.mark.parametrize("where", ["terminal", "notebook", "pipe"])
def test_long_runs_show_a_bar_in_a_terminal_or_notebook_only(where, monkeypatch, capsys):
    monkeypatch.setattr(_run, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: where == "terminal")
    if where == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", None)

    with _run.Run(0, None).plan(200, 0, "Bootstrap") as plan:
        plan.progress(50)

    assert ("Bootstrap:  25%" in capsys.readouterr().err) == (where != "pipe")
