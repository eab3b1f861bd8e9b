"""The whole command, from the start of Python to the report, with the default test and bootstrap."""

import subprocess
import sys

import inercia as ia

from .conftest import seconds

TARGET = 3


def test_report_of_the_22_by_15_table_from_the_command_line(benchmark, note, tmp_path):
    table, page = ia.datasets.about("diseases_by_drugs_22x15").path, tmp_path / "report.html"
    code = "import sys, inercia.cli; sys.exit(inercia.cli.main())"
    command = [sys.executable, "-c", code, "ca", table, "--report", page]

    benchmark.pedantic(subprocess.run, [command], {"check": True, "capture_output": True}, rounds=5)

    assert page.read_text("utf-8").count("had 9,999 replicates") == 2
    time = benchmark.stats["min"]
    note(f"{seconds(time)}, against a limit of {TARGET} s{'' if time < TARGET else '  MISSED'}")
