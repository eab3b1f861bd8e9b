"""The command, from the start of Python, beside a script that reads the file with pandas.

Its growth is measured inside this process, where the imports do not hide it.
"""

import contextlib
import io
import subprocess
import sys

import pytest

import inercia as ia
from bench.features.test_outputs import OURS
from bench.samples import answers, blobs, counts, groups, measures, mixed
from bench.sweep import Job, sweep
from bench.table import seconds
from bench.timing import best
from inercia.cli import main

DRUGS = str(ia.datasets.about("diseases_by_drugs_22x15").path)
COMMAND = "import sys, inercia.cli; sys.exit(inercia.cli.main())"
READ = "import sys, pandas; data = pandas.read_csv(sys.argv[1], index_col=0)"
PRINCE = """import prince
model = prince.{}(n_components=5, engine="scipy").fit(data)
model.row_coordinates(data)
print("%.4g" % model.eigenvalues_[0])"""
SCALING = """from sklearn.decomposition import PCA
(model := PCA(5)).fit_transform(data)
print(f"{model.explained_variance_ratio_[0]:.1%}")"""
DISCRIMINANTS = """from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
groups = data.pop("group")
(model := LinearDiscriminantAnalysis("eigen")).fit(data, groups).predict(data)
print(f"{model.explained_variance_ratio_[0]:.1%}")"""
WARD = """import fastcluster
gains = fastcluster.linkage_vector(data, "ward")[:, 2] ** 2
print(f"{gains[-1] / gains.sum():.1%}")"""
# The data, our options, and a script that prints a figure which the command must print too.
COMMANDS = {
    "ca": (lambda n: counts(n).rename(index="r{}".format), ["--no-test"], PRINCE.format("CA")),
    "mca": (answers, ["--no-test"], PRINCE.format("MCA")),
    "pca": (measures, ["--no-test"], PRINCE.format("PCA")),
    "famd": (mixed, ["--no-test"], PRINCE.format("FAMD")),
    "mds": (measures, ["--no-test"], SCALING),
    "lda": (lambda n: measures(n).assign(group=groups(n)), ["--no-test", "--groups", "group"], DISCRIMINANTS),
    "cluster": (blobs, ["--clusters", "4"], WARD),
}


def python(*arguments):
    command = [sys.executable, "-c", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def prints(text, figure):
    assert figure.strip()
    assert figure.strip() in text


def arguments_of(name, rows):
    sample, options, _ = COMMANDS[name]
    sample(rows).round(4).to_csv(path := OURS.with_suffix(f".{rows}.csv"))
    return [name, str(path), *options]


@sweep(None, 4000, name=COMMANDS)
def test_command(n, name):
    arguments = arguments_of(name, n or 100)

    def ours():
        with contextlib.redirect_stdout(io.StringIO()):
            assert main(arguments) == 0

    return Job(ours)


@pytest.mark.parametrize("name", COMMANDS)
def test_command_on_20000_rows(race, name):
    arguments, script = arguments_of(name, 20_000), f"{READ}\n{COMMANDS[name][2]}"
    race(lambda: python(COMMAND, *arguments), lambda: python(script, arguments[1]), agree=prints)


def test_import(race):
    race(lambda: python("import inercia"), lambda: python("import prince"))


def test_import_and_first_fit(race):
    ours = (
        "import sys, inercia as ia; print('%.4g' % ia.CA().fit(ia.read_table(sys.argv[1])).eigenvalues_[0])"
    )
    race(lambda: python(ours, DRUGS), lambda: python(f"{READ}\n{COMMANDS['ca'][2]}", DRUGS), agree=prints)


@pytest.mark.headline
def test_report_of_the_22_by_15_table_from_the_command_line(note, tmp_path):
    page = tmp_path / "report.html"

    time, _ = best(lambda: python(COMMAND, "ca", DRUGS, "--report", page), 3)

    assert page.read_text("utf-8").count("had 9,999 replicates") == 2
    note(f"{seconds(time)}, against a limit of 3 s{'' if time < 3 else ' MISSED'}")
