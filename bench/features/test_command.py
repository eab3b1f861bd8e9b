"""The command beside a script that reads the file with pandas. The size is the number of rows.

The sweep runs inside this process. The races start Python, and so include every import.
"""

import contextlib
import io
import subprocess
import sys

import fastcluster
import pandas as pd
import prince
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import inercia as ia
from bench.features.test_outputs import OURS
from bench.samples import answers, blobs, counts, groups, measures, mixed
from bench.sweep import Job, sweep
from bench.table import seconds
from bench.timing import best
from inercia.cli import main

DRUGS = str(ia.datasets.about("diseases_by_drugs_22x15").path)
COMMAND = "import sys, inercia.cli; sys.exit(inercia.cli.main())"


def by_prince(method):
    def analyse(data):
        model = method(n_components=5, engine="scipy").fit(data)
        return model.eigenvalues_summary, model.row_coordinates(data), f"{model.eigenvalues_[0]:.4g}"

    return analyse


def by_scikit_learn(data):
    model = PCA(5)
    return model.fit_transform(data), f"{model.explained_variance_ratio_[0]:.1%}"


def by_discriminants(data):
    model, X = LinearDiscriminantAnalysis("eigen"), data.drop(columns="group")
    return (
        model.fit_transform(X, data["group"]),
        model.predict(X),
        f"{model.explained_variance_ratio_[0]:.1%}",
    )


def by_fastcluster(data):
    tree = fastcluster.linkage_vector(data, "ward")
    return tree, f"{tree[-1, 2] ** 2 / (tree[:, 2] ** 2).sum():.1%}"


# The data, the options, and a peer whose last result is a figure that the command must print.
COMMANDS = {
    "ca": (lambda n: counts(n).rename(index="r{}".format), [], "prince", by_prince(prince.CA)),
    "mca": (answers, [], "prince", by_prince(prince.MCA)),
    "pca": (measures, [], "prince", by_prince(prince.PCA)),
    "famd": (mixed, [], "prince", by_prince(prince.FAMD)),
    "mds": (measures, [], "scikit-learn", by_scikit_learn),
    "lda": (
        lambda n: measures(n).assign(group=groups(n)),
        ["--groups", "group"],
        "scikit-learn",
        by_discriminants,
    ),
    "cluster": (blobs, ["--clusters", "4"], "fastcluster", by_fastcluster),
}


def python(*arguments):
    return subprocess.run(
        [sys.executable, "-c", *arguments], check=True, capture_output=True, text=True
    ).stdout


def prints(text, theirs):
    assert theirs[-1] in text


@sweep(None, 8000, name=COMMANDS)
def test_command(n, name):
    sample, options, peer, analyse = COMMANDS[name]
    path = OURS.with_suffix(f".{n}.csv")
    sample(n or 100).round(4).to_csv(path)

    def ours():
        with contextlib.redirect_stdout(io.StringIO()) as text:
            assert main([name, str(path), *options, *["--no-test"] * (name != "cluster")]) == 0
        return text.getvalue()

    return Job(ours, {peer: lambda: analyse(pd.read_csv(path, index_col=0))}, prints)


def test_import(race):
    race(lambda: python("import inercia"), lambda: python("import prince"))


@pytest.mark.parametrize("way", ["script", "command"])
def test_start_and_first_fit(race, way):
    script = "import {}; print('%.4g' % {}.fit({}({!r}{})).eigenvalues_[0], end='')".format
    ours = {
        "script": [script("inercia as ia", "ia.CA()", "ia.read_table", DRUGS, "")],
        "command": [COMMAND, "ca", DRUGS, "--no-test"],
    }[way]
    peer = script("pandas, prince", "prince.CA()", "pandas.read_csv", DRUGS, ", index_col=0")
    race(lambda: python(*ours), lambda: [python(peer)], agree=prints)


@pytest.mark.headline
def test_report_of_the_22_by_15_table_from_the_command_line(note, tmp_path):
    page = tmp_path / "report.html"

    time, _ = best(lambda: python(COMMAND, "ca", DRUGS, "--report", page), 3)

    assert page.read_text("utf-8").count("had 9,999 replicates") == 2
    note(f"{seconds(time)}, against a limit of 3 s{'' if time < 3 else ' MISSED'}")
