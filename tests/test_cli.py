import subprocess
import sys
from pathlib import Path

import matplotlib.image
import pytest

from inercia.cli import main

PATIENTS = str(Path(__file__).parents[1] / "examples" / "patients.csv")


def test_the_command_analyses_tests_bootstraps_and_draws(tmp_path):
    command = [
        Path(sys.executable).with_name("inercia"),
        "ca",
        PATIENTS,
        "--bootstrap",
        "2000",
        "--plot",
        "map.png",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    for part in ("73.4%", "p = 0.0001", "2,000 replicates", "seed"):
        assert part in done.stdout
    assert done.stderr == ""
    assert matplotlib.image.imread(tmp_path / "map.png").std() > 0


def test_a_bad_count_is_refused_before_any_work(capsys):
    with pytest.raises(SystemExit):
        main(["ca", PATIENTS, "--bootstrap", "0"])
    assert "--bootstrap: '0' is not a whole number above 0" in capsys.readouterr().err


def test_a_seed_repeats_the_output(capsys):
    outputs = [
        (main(["ca", PATIENTS, "--bootstrap", "500", "--seed", seed]), capsys.readouterr().out)
        for seed in "112"
    ]
    assert outputs[0] == outputs[1] != outputs[2]


def test_fractions_are_analysed_without_a_test_of_counts(tmp_path, capsys):
    (tmp_path / "cover.csv").write_text(",x,y\na,1.5,2\nb,3,0.5")
    assert main(["ca", str(tmp_path / "cover.csv")]) == 0
    assert "--unit rows" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv"),
        ([PATIENTS, "--plot", "map.xyz"], ".png"),
        ([PATIENTS, "--plot", "absent/map.png"], "does not exist"),
        ([PATIENTS, "--encoding", "klingon"], "klingon"),
    ],
)
def test_bad_input_gives_one_line_and_a_failing_status(arguments, message, capsys):
    assert main(["ca", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
