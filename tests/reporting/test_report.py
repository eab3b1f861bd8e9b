import html
import json
import re
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError

import inercia as ia
from inercia.reporting import _evidence, _report
from inercia.reporting._families import family_of

from .models import FITS, MEASURES, births, fit, iris, read, tea

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


class Page:
    def __init__(self, path):
        self.source = re.sub('<script id="plotly">.*?</script>', "", path.read_text("utf-8"), flags=re.DOTALL)
        words = re.sub("<(script|style).*?</\\1>", "", self.source, flags=re.DOTALL)
        self.text = " ".join(html.unescape(re.sub("<.*?>", " ", words, flags=re.DOTALL)).split())

    @property
    def planes(self):
        return json.loads(re.search('id="planes">(.*?)</script>', self.source)[1])


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a report with 499 replicates, and read it."""
    monkeypatch.setattr(_evidence, "REPLICATES", (499,))

    def write(model, **options):
        ia.report(model, tmp_path / "report.html", **{"random_state": 7} | options)
        return Page(tmp_path / "report.html")

    return write


@pytest.mark.parametrize("name", FITS)
def test_every_method_has_a_report_with_all_its_tables(name, write):
    model = fit(name)
    page = write(model)

    assert all(title in page.text for title, table in model.tables().items() if table.size)
    assert f"inercia {version('inercia')}" in page.text
    assert not re.search(r"\b(nan|None|inf)\b(?! was)", page.text)
    assert not re.search(r'(src|href)="(?!#|data:)', page.source)
    assert ("There is no " in page.text) == (name in ("MDS", "stepwise"))


def test_the_list_of_fits_has_every_estimator():
    estimators = {name for name in ia.__all__ if hasattr(getattr(ia, name), "fit")}
    assert estimators <= set(FITS)


def test_the_sentences_follow_from_a_table_worked_by_hand(write):
    table = pd.DataFrame({"yes": [30, 10], "no": [10, 30]}, index=["north", "south"])
    text = write(ia.CA().fit(table)).text

    assert "Rows: 'north' (50%) on the positive side, against 'south' (50%) on the negative side." in text
    assert "more than chance would give (p = 0.002, the least that 499 replicates can give)" in text
    assert "Dim1 0.250" in text
    assert "499 replicates (unit: counts; seed 7)" in text


def test_the_map_holds_the_models_points_and_the_bootstraps_ellipses_on_every_plane(write, drugs):
    ca = ia.CA(4).fit(drugs)
    boot = ca.bootstrap(199, random_state=1)
    planes = write(ca, bootstrap=boot, test=False).planes

    assert len(planes) == 6
    for plane in planes:
        axes, (_, columns) = plane["name"].split(" \N{MULTIPLICATION SIGN} "), plane["layers"]
        expected = boot.columns.on([int(axis[3:]) for axis in axes]).ellipses
        np.testing.assert_allclose(columns["points"], ca.columns_.coordinates[axes], atol=1e-6)
        np.testing.assert_allclose(
            columns["shares"]["Quality (cos²)"], ca.columns_.cos2[axes].sum(axis=1), atol=1e-4
        )
        np.testing.assert_allclose(
            np.array(columns["ellipses"])[:, 1:], expected[["semi_major", "semi_minor", "angle"]]
        )


def test_each_axis_is_judged_as_its_test_and_bootstrap_judge_it(write, patients):
    ca = ia.CA(3).fit(patients)
    test = ca.test(random_state=0)

    assert (
        "Axis 1 is significant, and apart from the other axes. Axes 2 and 3 are not"
        in write(ca, test=test).text
    )
    assert "Axis 1 is significant. Axes 2 and 3 are not" in write(ca, test=test, bootstrap=False).text
    first_only = write(ca, test=ca.test(99, n_axes=1), bootstrap=False).text
    assert "Axes 2 and 3 are not tested" in first_only
    assert "Axis 2 is borderline" in write(ca, test=ca.test(random_state=0, alpha=0.1)).text


def noise(columns):
    return pd.DataFrame(np.random.default_rng(3).normal(size=(60, len(columns))), columns=list(columns))


@pytest.mark.parametrize(
    "fitted",
    [
        lambda: ia.CA().fit(ia.datasets.load("age_by_resilience")),
        lambda: ia.CA().fit(ia.datasets.load("age_by_resilience")).cluster(),
        lambda: ia.LinearRegression().fit(noise("aby"), "y"),
        lambda: ia.Mediation("a", "b").fit(noise("aby"), "y"),
        lambda: ia.SegmentationTree().fit(noise("aby"), "y"),
        lambda: ia.FactorAnalysis(1).fit(noise("abcde")),
        lambda: ia.CFA({"g": list("abcd")}).fit(noise("abcd") + noise("abcde")[["e"]].to_numpy()[::-1]),
    ],
    ids=["CA", "tree", "regression", "mediation", "segmentation", "factors", "CFA"],
)
def test_a_large_p_value_is_not_taken_for_proof(fitted, write):
    text = write(fitted()).text
    assert "That does not prove" in text
    assert "more than chance" not in text


@pytest.mark.parametrize(
    ("fitted", "reason"),
    [
        (lambda: ia.CA().fit(read("housetasks") / 7), "There is no test or bootstrap. .*whole"),
        (lambda: ia.CA().fit(sparse.csr_array(read("housetasks"))), "no default unit"),
        (lambda: fit("MDS"), "dissimilarities have none"),
        (lambda: ia.MCA().fit(iter([tea()[:100], tea()[100:]])), "fitted from chunks"),
        (lambda: ia.PCA().fit(iter([read("usarrests")])), "There is no bootstrap. .*fitted from chunks"),
        (lambda: ia.PCA().fit_matrix(read("usarrests").corr(), 50), "There is no bootstrap. .*a matrix"),
        (
            lambda: ia.LinearRegression().fit_matrix(read("swiss").corr(), 47, "Fertility"),
            "fitted to a matrix",
        ),
        (lambda: ia.LogisticRegression().fit(births().assign(same=births().low), "low"), "separation"),
        (lambda: fit("no axes"), "no axes to test or to map"),
    ],
)
def test_the_page_says_why_the_data_allow_no_resampling(fitted, reason, write):
    assert re.search(reason, write(fitted()).text)


def test_the_default_takes_the_unit_of_the_result_that_was_given(write):
    ca = ia.CA(2).fit(sparse.csr_array(read("author")))
    text = write(ca, test=ca.test(99, unit="rows", random_state=1)).text
    assert "99 replicates (unit: rows; seed 1)" in text
    assert "499 replicates (unit: rows; seed 7)" in text


@pytest.mark.parametrize(
    ("rows", "count"), [(10_000, 9999), (100_000, 1999), (500_000, 499), (1_000_000, None)]
)
def test_larger_data_get_fewer_replicates_and_then_none(rows, count):
    model = ia.PCA().fit(np.random.default_rng(0).random((rows, 10), np.float32))
    assert [one.count for one in family_of(model, None).procedures(model).values()] == [count, count]


def test_a_page_of_very_many_individuals_stays_small_and_says_what_it_left_out(write):
    page = write(ia.PCA(3).fit(np.random.default_rng(0).normal(size=(200_000, 40))))

    assert "too large to resample by default" in page.text
    assert "500 of 200,000 rows" in page.text
    assert [len(plane["layers"][0]["points"]) for plane in page.planes] == [2000] * 3
    assert len(page.source) < 600_000


def test_a_seed_gives_the_same_file_on_any_threads_and_a_drawn_seed_is_stated(write):
    model = fit("LinearRegression")
    first = write(model, random_state=None, n_jobs=1)
    assert (
        write(model, random_state=int(re.search(r"seed (\d+)", first.text)[1]), n_jobs=2).source
        == first.source
    )


def test_clusters_are_described_by_the_variables_with_their_weights(write):
    data, weights = iris(), np.linspace(1, 3, 150)
    model = ia.PCA(2, supplementary=["Species"]).fit(data, sample_weight=weights)
    page = write(model, tree=(tree := model.cluster(2)))

    inside, petals = tree.labels_ == 0, data["Petal.Length"]
    own, overall = np.average(petals[inside], weights=weights[inside]), np.average(petals, weights=weights)
    assert re.search(
        f"Cluster 0 .*? Below the average: [^:]*'Petal.Length' \\({own:.3f} against {overall:.3f}", page.text
    )
    assert page.planes[0]["layers"][0]["groups"] == tree.labels_.tolist()


@pytest.mark.parametrize("side", ["rows", "columns"])
def test_clusters_of_a_table_are_described_by_their_profiles(side, write):
    table = pd.DataFrame(
        [[40, 41, 9, 10], [41, 40, 10, 9], [9, 10, 41, 40], [10, 9, 40, 41]], list("abcd"), list("abcd")
    )
    ca = ia.CA().fit(table)
    text = write(ca, tree=ca.cluster(2, of=side)).text
    assert "It holds 'a', 'b'. Above the average: 'a' (40% against 25%) and 'b' (40% against 25%)" in text


@pytest.mark.parametrize(
    "name", ["MCA", "FAMD", "MDS", "DiscriminantAnalysis", "skew", "CanonicalCA", "subset"]
)
def test_any_map_takes_clusters(name, write):
    model = fit(name)
    assert "Above the average" in write(model, tree=model.cluster(3), test=False, bootstrap=False).text


def test_what_was_set_aside_is_on_the_page(write):
    table = pd.crosstab(tea()["Tea"], tea()["price"], margins=True)
    model = ia.CA(supplementary_columns=["p_unknown"]).fit(table)
    text = write(model).text
    assert model.notes_
    assert all(note in text for note in model.notes_)
    assert "1 supplementary point," in text


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("CA", lambda: {"test": fit("SquareCA").test(99)}, "test belongs to another fit"),
        ("CA", lambda: {"bootstrap": fit("SquareCA").bootstrap(99)}, "belong to another fit"),
        (
            "CA",
            lambda: {"bootstrap": 999},
            r"None, False or the result of this model's bootstrap\(\), not int",
        ),
        ("CA", lambda: {"tree": fit("KMeans")}, "not of this model's rows"),
        ("CA", lambda: {"tree": 3}, "tree must be clusters"),
        ("CA", lambda: {"n_jobs": 0}, "n_jobs cannot be 0"),
        ("LinearRegression", lambda: {"bootstrap": fit("PLS").bootstrap(99)}, "belongs to another fit"),
        ("LinearRegression", lambda: {"tree": fit("KMeans")}, "no map"),
        ("KMeans", lambda: {"test": fit("CA").test(99)}, "no test to report"),
    ],
)
def test_results_of_anything_else_are_refused(name, options, message, write):
    with pytest.raises(ValueError, match=message):
        write(fit(name), **options())


def test_only_fitted_models_have_reports(write):
    with pytest.raises(ValueError, match="not of a DataFrame"):
        write(iris()[MEASURES])
    for model in (ia.CA(), ia.KMeans(), ia.PLS(), ia.FactorAnalysis(), ia.Mediation()):
        with pytest.raises(NotFittedError):
            write(model)


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    monkeypatch.setattr(_report, "render", lambda *_: None)
    with pytest.raises(TypeError):
        ia.report(fit("no axes"), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_map_needs_neither_matplotlib_nor_plotlys_python(tmp_path):
    code = (
        "import sys, inercia as ia; ia.report(ia.CA().fit([[9, 1], [2, 8]]), sys.argv[1]);"
        "assert not {'matplotlib', 'plotly'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "report.html"], check=True)
