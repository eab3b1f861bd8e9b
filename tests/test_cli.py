import json
import subprocess
import sys
from pathlib import Path

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial.distance import pdist, squareform

import inercia as ia
from inercia.cli import main
from tests.resample.kills import loopback_cluster

PATIENTS = str(Path(__file__).parents[1] / "examples" / "patients.csv")
IRIS, FOOD = (str(ia.datasets.about(name).path) for name in ("iris", "food_consumption"))
QUICK = ["--test", "99", "--seed", "1"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tables(capsys):
    """Run the command, and return the tables of its JSON."""

    def run(*arguments):
        assert main([*arguments, "--json"]) == 0, capsys.readouterr().err
        return {
            title: pd.DataFrame(table["data"], list(map(str, table["index"])), table["columns"])
            for title, table in json.loads(capsys.readouterr().out).items()
        }

    return run


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=120)
    answers = {
        name: np.array(["no", "yes", "often"])[np.where(rng.random(120) < 0.8, kind, 0)] for name in "abc"
    }
    data = pd.DataFrame(answers).assign(code=kind, age=rng.normal(40 + kind, 5), w=rng.uniform(1, 3, 120))
    data.to_csv("survey.csv", index_label="id", sep=";", decimal=",")
    return data


def test_the_command_analyses_tests_bootstraps_and_draws(capsys):
    assert main(["ca", PATIENTS, "--bootstrap", "2000", "--plot", "map.png"]) == 0

    printed = capsys.readouterr()
    for part in ("73.4%", "p = 0.0001", "2,000 replicates", "seed"):
        assert part in printed.out
    assert printed.err == ""
    assert matplotlib.image.imread("map.png").std() > 0


def test_the_installed_command_reads_a_pipe_and_fails_in_one_line():
    command = [Path(sys.executable).with_name("inercia"), "ca", "/dev/stdin"]
    done = subprocess.run(command, input=",x,y\na,1,two\nb,3,4", capture_output=True, text=True)

    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "'two' in cell C2" in done.stderr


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


def eigenvalues(result):
    return pytest.approx(result["Eigenvalues"]["eigenvalue"].tolist(), rel=1e-9)


def test_help_imports_no_heavy_library():
    code = "import sys, inercia.cli\ntry: inercia.cli.main(['mca', '--help'])\nfinally: print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "--weights" in words
    assert not {"numpy", "pandas"} & set(words)


def test_mca_takes_weights_and_supplementary_variables(tables, survey):
    options = ["--weights", "w", "--supplementary", "age", "code", "--categorical", "code"]
    result = tables("mca", "survey.csv", *options, "--clusters", "3", *QUICK)

    model = ia.MCA().fit(survey[list("abc")], sample_weight=survey["w"])
    assert model.eigenvalues_.tolist() == eigenvalues(result)
    assert "code:2" in result["Description - V-tests"].index
    assert result["Tree - Members"]["Cluster"].tolist() == model.cluster(3).labels_.tolist()
    assert "'id' was taken for the labels" in result["Notes"]["note"]["0"]


def test_famd_and_a_crosstab_use_the_columns_named(tables, survey):
    result = tables("famd", "survey.csv", "--drop", "w", "code", "--no-test")
    assert ia.FAMD().fit(survey[[*"abc", "age"]]).eigenvalues_.tolist() == eigenvalues(result)

    result = tables("ca", "survey.csv", "--cross", "a", "b", "--weights", "w", *QUICK)
    weighted = pd.crosstab(survey["a"], survey["b"], survey["w"], aggfunc="sum").fillna(0)
    assert ia.CA().fit(weighted).eigenvalues_.tolist() == eigenvalues(result)


def test_pca_makes_categories_supplementary_and_counts_rows_from_one(tables):
    result = tables("pca", IRIS, "--no-scale", "--supplementary-rows", "1", "--no-test")

    numbers = ia.datasets.load("iris").iloc[1:, :4]
    assert np.linalg.eigvalsh(numbers.cov(ddof=0))[::-1].tolist() == eigenvalues(result)
    assert "'Species'" in result["Notes"]["note"]["0"]


def test_lda_takes_its_groups_from_a_column(tables):
    result = tables("lda", IRIS, "--groups", "Species", "--bootstrap", "99", "--plot", "map.svg", *QUICK)
    assert result["Eigenvalues"]["eigenvalue"].round(3).tolist() == [32.192, 0.285]
    assert "virginica" in Path("map.svg").read_text(encoding="utf-8")


def test_one_triangle_of_distances_gives_what_the_data_give(tables):
    food = ia.datasets.load("food_consumption")
    distances = pd.DataFrame(squareform(pdist(food)), food.index, food.index)
    distances.where(np.tri(8, k=-1, dtype=bool) | np.eye(8, dtype=bool)).to_csv("distances.csv")

    from_data = tables("mds", FOOD, "--no-test")["Eigenvalues"]["eigenvalue"].tolist()
    assert from_data == eigenvalues(tables("mds", "distances.csv"))
    trees = [tables("cluster", file, "--clusters", "3")["Merges"] for file in (FOOD, "distances.csv")]
    np.testing.assert_allclose(*trees)


def test_cluster_scales_describes_and_resamples(tables):
    result = tables("cluster", IRIS, "--scale", "--clusters", "3", "--bootstrap", "5", "--plot", "tree.png")

    assert result["Merges"]["gain"].sum() == pytest.approx(150 * 4)
    assert "Species:setosa" in result["Description - V-tests"].index
    assert result["Stability"]["jaccard"]["0"] > 0.9


def test_a_sparse_table_is_clustered_and_tested_only_once_its_unit_is_known(tables):
    counts = np.random.default_rng(0).poisson(0.1, (300, 400))
    scipy.io.mmwrite("counts.mtx", scipy.sparse.coo_array(counts))

    untested = tables("ca", "counts.mtx", "--axes", "2", "--clusters", "3")
    assert ia.CA(2).fit(counts).eigenvalues_.tolist() == eigenvalues(untested)
    assert len(untested["Tree - Clusters"]) == 3
    tested = tables("ca", "counts.mtx", "--axes", "1", "--unit", "rows", "--test", "19")
    assert [any(title.startswith("Test") for title in one) for one in (untested, tested)] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "shown", "absent"),
    [
        (["ca", PATIENTS, "--unit", "rows", "--clusters", "2", *QUICK], "unit: rows", "unit: counts"),
        (["ca", PATIENTS, "--unit", "rows", "--no-test"], "73.4%", "unit: counts"),
        (["pca", IRIS, "--bootstrap", "77", *QUICK], "77 replicates", "9,999 replicates"),
        (["cluster", IRIS, "--bootstrap", "7"], "only describe the clusters", "200 replicates"),
    ],
)
def test_the_report_shows_what_the_command_computed_and_read(arguments, shown, absent):
    assert main([*arguments, "--report", "out.html"]) == 0
    page = Path("out.html").read_text(encoding="utf-8")
    assert shown in page
    assert absent not in page


def test_exports_agree_with_each_other(tables):
    result = tables("ca", PATIENTS, *QUICK, "--export", "out.xlsx")
    assert main(["ca", PATIENTS, *QUICK, "--export", "out", "--json", "out.json"]) == 0

    assert list(json.loads(Path("out.json").read_text(encoding="utf-8"))) == list(result)
    assert len(list(Path("out").iterdir())) == len(result)
    for saved in (pd.read_csv("out/eigenvalues.csv"), pd.read_excel("out.xlsx", engine="openpyxl")):
        assert saved["eigenvalue"].tolist() == eigenvalues(result)


def test_a_failed_run_leaves_earlier_files_whole():
    Path("labels.csv").write_text(f",x,y\n{'a' * 40_000},1,9\nb,8,2")  # Too long for a cell of the workbook.
    for name in ("out.json", "out.xlsx"):
        Path(name).write_text("earlier")

    assert main(["ca", "labels.csv", "--no-test", "--json", "out.json", "--export", "out.xlsx"]) == 1
    assert [file.read_text() for file in Path().iterdir() if file.stem != "labels"] == ["earlier"] * 2


def test_the_stability_of_clusters_has_a_checkpoint_too(capsys):
    command = ["cluster", IRIS, "--drop", "Species", "--bootstrap", "20", "--checkpoint", "run.db"]
    first, second = [(main(command), capsys.readouterr().out) for _ in range(2)]
    assert "seed" in first[1]
    assert first == second


def test_a_checkpoint_gives_back_the_run_and_its_seed(capsys):
    command = ["ca", PATIENTS, "--test", "99", "--bootstrap", "500", "--checkpoint", "run.db"]
    first, second = [(main(command), capsys.readouterr().out) for _ in range(2)]
    assert first == second
    assert main([*command, "--seed", "1"]) == 1
    assert "Leave out --seed" in capsys.readouterr().err


def test_a_scheduler_runs_the_replicates_and_changes_nothing(tables):
    command = ["ca", PATIENTS, "--bootstrap", "500", *QUICK]
    with loopback_cluster(1, processes=False) as cluster:
        remote = tables(*command, "--scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > 0
    assert all(table.equals(remote[title]) for title, table in tables(*command).items())


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", ["ca", "absent.csv"], "absent.csv"),
        ("", ["ca", PATIENTS, "--plot", "map.xyz"], ".png"),
        ("", ["ca", PATIENTS, "--plot", "map.pgf"], ".png"),
        ("", ["lda", IRIS, "--groups", "Species", "--drop", "Species"], "another option uses it"),
        ("", ["ca", PATIENTS, "--plot", "absent/map.png"], "does not exist"),
        ("", ["ca", PATIENTS, "--plot", "map.png", "--plane", "1", "6"], "larger --axes"),
        ("", ["ca", PATIENTS, "--encoding", "klingon"], "klingon"),
        ("", ["ca", PATIENTS, "--supplementary", "A9"], "--supplementary names 'A9'"),
        ("", ["ca", PATIENTS, "--weights", "A0"], "--cross"),
        ("", ["ca", PATIENTS, "--export", "out.csv"], ".xlsx file or a folder"),
        ("", ["ca", "in.csv", "--json", "in.csv"], "also an input"),
        ("", ["ca", "in.csv", "--export", "."], "holds the input"),
        ("", ["ca", IRIS], "individual, pass --cross"),
        ("", ["cluster", IRIS, "--method", "wart"], "--method 'wart' is not known"),
        ("a,b\nx,u\nx,v\ny,w", ["mca", "in.csv"], "Leave it out with --drop"),
        ("", ["pca", IRIS, "--weights", "wieght"], "--weights names 'wieght'"),
        ("", ["mds", FOOD, "--metric", "cityblock", "--bootstrap", "99"], "only Euclidean"),
        (";x;y\na;1.234;5\nb;6;7", ["ca", "in.csv"], "pass --decimal '.' if it is 1.234, or --decimal ','"),
        (",x,y\na,1,\nb,6,7", ["ca", "in.csv"], "cell C2 (row 'a', column 'y'). Pass --empty zero"),
        (",x,y\n,n,n\na,1,2\nb,6,7", ["ca", "in.csv"], "--header-row 2 to use the second, --skip-rows 2"),
        ("a,b\nn_jobs,x\nN_jobs,y", ["mca", "in.csv"], "'n_jobs' in cell A2"),
        ("a,b\n1,2\nNA,3\n2,5", ["pca", "in.csv"], "Pass --missing NA if"),
        ("a,b\n1.5,2\n,3\n2,5", ["pca", "in.csv"], "--impute"),
        ("a,b\nx,y\nx,z", ["cluster", "in.csv"], "inercia mca"),
    ],
)
def test_bad_input_gives_one_line_and_a_failing_status(content, arguments, message, capsys):
    Path("in.csv").write_text(content)
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
