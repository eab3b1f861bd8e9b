import io
import pickle
import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest

import inercia as ia

from .test_mca import survey

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
EXTRA = ["region", "age", "size", "constant", "party"]


@pytest.fixture(scope="module")
def answers():
    """The first level of q0, the first blanks of q1 and the first answers to q2 all come late."""
    rng = np.random.default_rng(0)
    frame = survey(400, questions=5, levels=3).sort_values("q0", ascending=False, ignore_index=True)
    return frame.assign(
        q1=frame["q1"].mask((frame.index > 300) & (rng.random(400) < 0.2)),
        q2=frame["q2"].map(dict(enumerate("zyx"))).mask(frame.index < 80),
        q3=pd.Categorical.from_codes(frame["q3"], ["low", "mid", "high", "unused"], ordered=True),
        region=rng.choice(["north", "south", "east"], 400),
        age=(1e9 + frame["q0"] + rng.normal(size=400)).mask((frame.index < 70) | (rng.random(400) < 0.1)),
        size=1e200 * (frame["q4"] + rng.normal(size=400)),
        constant=0.1,
        party=pd.Series(rng.choice(["left", "right", None], 400)).mask(frame.index >= 350),
        weight=np.geomspace(1e25, 1e28, 400) * ((frame.index < 140) | (frame.index >= 210)),
        count=rng.integers(0, 4, 400),
    )


def pieces(frame, size=70):
    return (frame[start : start + size] for start in range(0, len(frame) + size, size))


def assert_same(chunked, whole, data):
    np.testing.assert_allclose(chunked.eigenvalues_, whole.eigenvalues_, rtol=1e-9)
    for cloud in ("columns_", "supplementary_columns_"):
        for part in ("coordinates", "cos2", "contributions"):
            pd.testing.assert_frame_equal(
                *(getattr(getattr(fit, cloud), part) for fit in (chunked, whole)),
                rtol=0,
                atol=1e-8,
                check_index_type=False,
            )
    pd.testing.assert_frame_equal(chunked.burt_table(), whole.burt_table(), rtol=1e-11)
    np.testing.assert_allclose(chunked.transform(data), whole.rows_.coordinates, atol=1e-8)
    assert chunked.summary().splitlines()[:3] == whole.summary().splitlines()[:3]


@pytest.mark.parametrize("method", ["indicator", "burt", "adjusted", "joint"])
@pytest.mark.parametrize(
    ("missing", "weights"),
    [
        ("passive", {}),
        ("category", {"frequency": "count"}),
        ("passive", {"sample_weight": "weight", "frequency": "count"}),
    ],
)
def test_chunks_give_the_result_of_one_fit_when_levels_come_late(answers, method, missing, weights):
    data = answers.drop(columns=list({"weight", "count"} - set(weights.values())))
    chunked, whole = (
        ia.MCA(2, method, ["q4:1"], missing, EXTRA).fit(given, **weights) for given in (pieces(data), data)
    )

    assert_same(chunked, whole, data)
    for name in ("eta2_", "supplementary_eta2_", "supplementary_correlations_"):
        pd.testing.assert_frame_equal(getattr(chunked, name), getattr(whole, name), rtol=0, atol=1e-7)


def test_too_many_tables_of_blanks_cost_only_their_own_figures(answers, monkeypatch):
    data = answers.iloc[:, :5]
    monkeypatch.setattr("inercia.factor.surveys._chunks._MOST_BLANK_CELLS", 300)
    with pytest.warns(ia.InerciaWarning, match="gives NaN"):
        chunked = ia.MCA(2).fit(pieces(data))

    wanted = ia.MCA(2).fit(data).eta2_
    wanted.loc[["q1", "q2"]] = np.nan
    pd.testing.assert_frame_equal(chunked.eta2_, wanted)


@pytest.mark.parametrize("source", ["dask", "csv", "polars", "arrays", "shuffled columns"])
def test_every_source_of_chunks_gives_the_same(answers, source):
    data = answers.iloc[:, :5]
    if source == "dask":
        chunks = dd.from_pandas(data, npartitions=7)
    elif source == "csv":  # Each chunk has its own types.
        text = data.to_csv(index=False)
        chunks, data = pd.read_csv(io.StringIO(text), chunksize=70), pd.read_csv(io.StringIO(text))
    elif source == "polars":
        data = pl.from_pandas(data.astype({"q3": str}))
        chunks = data.iter_slices(70)
    elif source == "arrays":
        data = data[["q0", "q1", "q4"]].to_numpy()
        chunks = pieces(data)
    else:
        chunks = [data[:100], data.iloc[100:, ::-1]]

    assert_same(pickle.loads(pickle.dumps(ia.MCA().fit(chunks))), ia.MCA().fit(data), data)


def test_a_fit_from_chunks_is_drawn_and_exported_but_has_no_individuals(answers):
    data = answers.iloc[:, :7]
    mca = ia.MCA(supplementary=["region", "age"]).fit(data).fit(pieces(data))

    assert {"q0:0", "region:east"} <= {
        text.get_text() for text in mca.plot(colour="variable", join=True).texts
    }
    assert len(mca.tables()["Columns"]) == 15
    assert list(mca.tables()["Supplementary numbers: correlations"].index) == ["age"]
    assert not len(mca.rows_)
    for call in (mca.test, mca.bootstrap, mca.cluster, mca.indicator_table, lambda: mca.describe(data)):
        with pytest.raises(ValueError, match="fitted from chunks"):
            call()


def test_memory_is_that_of_one_chunk():
    chunk = survey(20_000)
    ia.MCA().fit([chunk, chunk])
    tracemalloc.start()
    ia.MCA().fit(chunk.copy() for _ in range(40))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * chunk.memory_usage().sum()


@pytest.mark.parametrize(
    ("fit", "match"),
    [
        (lambda data: ia.MCA().fit(iter([])), "no rows"),
        (lambda data: ia.MCA().fit(iter([[1, 2], [2, 1]])), "Chunk 1 is a list"),
        (lambda data: ia.MCA().fit([data, data.drop(columns="q1")]), "chunk 2.*'q1' is not in every chunk"),
        (lambda data: ia.MCA().fit([data], frequency=np.ones(400)), "label of one of their columns"),
        (
            lambda data: ia.MCA().fit([data.assign(n=1), data.assign(n=-1)], frequency="n"),
            "chunk 2.*negative",
        ),
        (lambda data: ia.MCA().fit(2 * [data.assign(n=0)], frequency="n"), "two individuals"),
        (lambda data: ia.MCA(missing="impute").fit([data]), "keeps none"),
        (
            lambda data: ia.MCA(supplementary=["q0"]).fit([data, data.assign(q0="?")]),
            "'q0' holds numbers in some",
        ),
        (lambda data: ia.MCA(supplementary=["x"]).fit([data.assign(x=np.inf)]), "chunk 1.*'x' is inf"),
        (lambda data: ia.MCA().fit(pieces(data.reset_index())), "'index' has 400 different values"),
        (lambda data: ia.MCA().fit_transform(pieces(data)), "transform on each chunk"),
    ],
)
def test_bad_chunks_are_named(answers, fit, match):
    with pytest.raises(ValueError, match=match):
        fit(answers.iloc[:, :5])


def test_a_fit_from_chunks_says_why_it_has_no_region_for_a_named_individual():
    answers = pd.DataFrame({"a": list("yynny"), "b": list("ynnny")})

    with pytest.raises(ValueError, match="kept no individuals"):
        ia.MCA().fit([answers, answers]).bootstrap(individuals=[0])
