import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import inercia as ia
from inercia.kernels._segmentation import SplitLimits, grow_segments
from study import segmentation as study


def untested(*depth, **options):
    return ia.SegmentationTree(*depth, alpha=None, **options)


def survey(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 70, rows).astype(float),
            "job": rng.choice(list("abcdef"), rows),
            "owner": rng.random(rows) < 0.4,
            "school": pd.Categorical.from_codes(rng.integers(0, 3, rows), ["low", "mid", "high"], True),
        }
    )
    y = 2.0 * (X.age > 40) + 2 * X.job.isin(["b", "e"]) + (X.school == "mid") + rng.normal(size=rows)
    X.loc[rng.random(rows) < 0.1, "age"] = np.nan
    X.loc[rng.random(rows) < 0.1, "job"] = None
    return X, y.round().rename("wage")


def as_classes(y, count):
    return y if count == 0 else pd.cut(y, count, labels=list("pqrs"[:count])).astype(str)


def between(indicators, weights, side):
    parts = [(weights[s].sum(), np.average(indicators[s], 0, weights[s])) for s in (side, ~side)]
    return parts[0][0] * parts[1][0] / weights.sum() * np.sum((parts[0][1] - parts[1][1]) ** 2)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_numeric_splits_are_those_of_scikit_learn(classes):
    rng = np.random.default_rng(1)
    X, weights = rng.normal(size=(1500, 5)).astype(np.float32), rng.uniform(0.5, 2, 1500)
    y = as_classes(pd.Series(np.tanh(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=1500))), classes)
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(max_depth=4, min_samples_leaf=7)
    ours, peer = untested(4, min_leaf=7).fit(X, y, weights), peer.fit(X, y, weights)
    method = "predict_proba" if classes else "predict"
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(peer, method)(X), atol=1e-12)
    np.testing.assert_allclose(ours.importances_ / ours.r_squared_, peer.feature_importances_, atol=1e-10)
    assert ours.score(X, y, weights) == pytest.approx(peer.score(X, y, weights))


@pytest.mark.parametrize(("classes", "min_leaf"), list(itertools.product([0, 2, 4], [1, 14])))
def test_no_grouping_beats_the_one_chosen(classes, min_leaf):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        codes, weights = rng.integers(0, 7, 36), rng.uniform(0.5, 2, 36)
        y = as_classes(pd.Series(rng.exponential(size=36)), classes)
        values = pd.get_dummies(y).to_numpy(float) if classes else y.to_numpy()[:, None]
        sides = (np.array([0, *bits], bool)[codes] for bits in itertools.product([0, 1], repeat=6))
        gains = [
            between(values, weights / weights.mean(), s)
            for s in sides
            if min_leaf <= s.sum() <= 36 - min_leaf
        ]
        X = pd.DataFrame({"g": np.where(codes == 3, np.nan, codes)})
        tree = untested(1, min_leaf=min_leaf, categorical="g").fit(X, y, weights)
        assert tree.nodes_.gain[1] == pytest.approx(max(gains), rel=1e-10)


def test_many_levels_are_exact_for_a_number_and_flagged_for_classes():
    rng = np.random.default_rng(2)
    codes = rng.integers(0, 60, 3000)
    X, y = pd.DataFrame({"town": codes.astype(str)}).radd("t"), codes % 3 + rng.normal(size=3000)
    means = pd.Series(y).groupby(codes).transform("mean").to_numpy()
    best = max(between(y[:, None], np.ones(3000), means < cut) for cut in np.unique(means)[1:])
    assert untested(1).fit(X, y).nodes_.gain[1] == pytest.approx(best)
    with pytest.warns(ia.InerciaWarning, match="not every grouping"):
        tree = untested(2).fit(X, np.array(list("abc"))[codes % 3])
    assert tree.r_squared_ == pytest.approx(1)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("alpha", [None, 0.05])
def test_order_repetition_and_the_scale_of_weights_change_nothing(classes, alpha):
    X, y = survey()
    X, y, rng = X.assign(twin=-X.age), as_classes(y, classes), np.random.default_rng(3)
    counts, weights = rng.integers(0, 3, len(X)), rng.choice([1, 1.1], len(X))
    tree = ia.SegmentationTree(alpha=alpha, min_leaf=1)
    expected = tree.fit(X, y, weights, counts).nodes_
    rows = rng.permutation(np.repeat(np.arange(len(X)), counts))
    found = tree.fit(X.iloc[rows, ::-1], y.iloc[rows], 1000 * weights[rows]).nodes_
    assert len(expected) > 4
    pd.testing.assert_frame_equal(found, expected, rtol=1e-7, atol=1e-9)


def test_a_tie_between_unnamed_columns_goes_to_the_better_at_the_root():
    X, y = np.array([[0, 0], [0, 9], [1, 1], [2, 2.0]]), [0, 0, 10, 11]
    tree, new = untested(min_leaf=1), np.array([[1, 2.0]])
    assert tree.fit(X, y).predict(new) == tree.fit(X[:, ::-1], y).predict(new[:, ::-1]) == 10


def test_threads_change_no_bit():
    rng = np.random.default_rng(4)
    X = rng.normal(size=(20_000, 6))
    y = X[:, 0] * (X[:, 1] > 0) + rng.normal(size=len(X))
    one, three = (ia.SegmentationTree(n_jobs=jobs).fit(X, y).nodes_ for jobs in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)


def test_leaves_hold_the_rows_that_reach_them():
    X, y = survey()
    before, tree = X.copy(), untested().fit(X, y)
    found = y.groupby(tree.apply(X)).agg(["size", "mean"]).loc[tree.rules_.index]
    np.testing.assert_allclose(found, tree.rules_[["n", "mean"]], atol=1e-12)
    assert tree.r_squared_ == pytest.approx(tree.score(X, y))
    pd.testing.assert_frame_equal(X, before)


def test_rules_select_their_rows():
    rng = np.random.default_rng(5)
    X = pd.DataFrame({"a": 1e7 + rng.normal(size=200) / 100, "b": 1e9 * rng.normal(size=200)})
    tree = untested(4).fit(X, np.sin(300 * X.a) + X.b / 1e9)
    assert tree.rules_.rule.str.contains("<= a <").any()
    for number, rule in tree.rules_.rule.items():
        np.testing.assert_array_equal(X.eval(rule, engine="python"), tree.apply(X) == number)


def test_missing_values_go_where_they_fit_or_else_to_the_larger_side():
    x = pd.DataFrame({"x": [1, 2, 3, 4, 5, np.nan]})
    tree, gap = untested(1, min_leaf=1), x[5:]
    assert tree.fit(x, [0, 9, 9, 9, 9, 0]).rules_.rule.tolist() == ["x < 1.5 or missing", "x >= 1.5"]
    assert tree.predict(gap) == 0
    assert tree.fit(x, [0, 0, 0, 0, 0, 9]).rules_.rule.tolist() == ["x is not missing", "x is missing"]
    assert tree.predict(pd.DataFrame({"x": [1e9, None]})).tolist() == [0, 9]
    assert tree.fit(x[:5], [0, 9, 9, 9, 9]).predict(gap) == 9
    assert tree.fit(x[:5], [0, 9, 9, 9, 9], [9, 1, 1, 1, 1]).predict(gap) == 0


def test_an_unseen_level_is_refused_or_missing_and_an_absent_one_joins_the_larger_side():
    X = pd.DataFrame({"x": [0] * 5 + [1] * 4, "c": list("uuuvvuvww")})
    tree = untested(min_leaf=1).fit(X, [0, 0, 0, 1, 1, 50, 50, 50, 50])
    assert tree.predict(pd.DataFrame({"c": ["w", "v", None], "x": 0})).tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match=r"'c' has the level 'vv'.*nearest is 'v'"):
        tree.predict(X.assign(c="vv"))
    with pytest.raises(ValueError, match="'c' is missing"):
        tree.predict(X[["x"]])
    assert tree.set_params(unseen="missing").predict(X.assign(c="vv"))[4] == 0


def test_codes_match_as_floats_and_ordered_levels_are_cut_between_neighbours():
    X, y = pd.DataFrame({"k": [1, 2, 3] * 4}), [0, 9, 1] * 4
    tree = untested(1, min_leaf=1, categorical="k").fit(X, y)
    assert tree.rules_.rule.tolist() == ["k in {1, 3}", "k = 2"]
    assert tree.predict(X.astype(float)).tolist() == [0.5, 9, 0.5] * 4
    ordered = X.astype(pd.CategoricalDtype([0, 1, 2, 3], ordered=True))
    assert tree.fit(ordered, y).rules_.rule.tolist() == ["k = 1", "k in {2, 3}"]


def test_each_limit_stops_the_growth():
    X, y = survey()
    full = untested().fit(X, y).nodes_
    for option, holds in {
        ("max_depth", 2): lambda nodes: nodes.depth.max() <= 2,
        ("min_leaf", 30): lambda nodes: nodes.n.min() >= 30,
        ("min_split", 90): lambda nodes: nodes.n[~nodes.leaf].min() >= 90,
        ("min_gain", 0.05): lambda nodes: nodes.gain[~nodes.leaf].min() >= 0.05 * nodes.inertia[1],
        ("max_within", 0.8): lambda nodes: (nodes.gain / nodes.inertia)[~nodes.leaf].min() >= 0.2,
    }.items():
        nodes = untested(**dict([option])).fit(X, y).nodes_
        assert (holds(nodes), holds(full), len(nodes) > 1) == (True, False, True), option


def test_subtrees_are_those_of_weakest_link_pruning():
    rng = np.random.default_rng(6)
    X, y = rng.normal(size=(200, 3)).astype(np.float32), rng.normal(size=200)
    path = DecisionTreeRegressor(min_samples_leaf=5).cost_complexity_pruning_path(X, y)
    expected = np.column_stack([path.ccp_alphas, path.impurities])[::-1] / y.var()
    np.testing.assert_allclose(untested().fit(X, y).subtrees_, expected, atol=1e-10)


def test_a_tree_may_be_deeper_than_an_integer_has_bits():
    x = np.arange(90.0)
    tree = untested(min_leaf=1).fit(x[:, None], 4**x)
    assert tree.nodes_.depth.max() == 89
    assert len(set(tree.apply(x[:, None]))) == len(tree.rules_) == 90


def test_a_far_origin_changes_no_split():
    X, y = survey()
    near, far = (ia.SegmentationTree().fit(X, y + shift).nodes_ for shift in (0, 1e12))
    pd.testing.assert_frame_equal(near.drop(columns="mean"), far.drop(columns="mean"), rtol=1e-6)


def test_the_pvalue_is_near_that_of_permutations():
    rng = np.random.default_rng(7)
    x = np.arange(120.0)
    y = 0.05 * (x > 50) + rng.normal(size=120)
    sizes = np.arange(5, 116)
    shuffled = rng.permuted(np.tile(y - y.mean(), (20_000, 1)), axis=1).cumsum(axis=1)[:, sizes - 1]
    root = ia.SegmentationTree(1, alpha=0.5).fit(x[:, None], y).nodes_.loc[1]
    exact = np.mean((shuffled**2 * 120 / sizes / (120 - sizes)).max(axis=1) >= root.gain)
    assert 0.002 < exact < 0.1
    assert root.pvalue == pytest.approx(exact, rel=0.4)


def test_a_small_side_that_varies_more_gets_the_pvalue_of_welch():
    rng, small = np.random.default_rng(8), np.arange(200) < 12
    y = rng.normal(size=200) * np.where(small, 4, 1) + 4 * small
    root = ia.SegmentationTree(1, alpha=0.5).fit(small[:, None], y).nodes_.loc[1]
    welch, pooled = (stats.ttest_ind(y[small], y[~small], equal_var=same).pvalue for same in (False, True))
    assert pooled < welch / 1000
    assert root.pvalue == pytest.approx(welch, rel=0.05)


@pytest.mark.parametrize("case", list(study.cases())[::3], ids=str)
def test_noise_is_seldom_split(case):
    assert study.split_rate(case, 100, effect=0) <= 0.1


def test_polars_a_named_response_and_reordered_labels_agree():
    X, y = survey()
    X = X.drop(columns="school")
    expected = ia.SegmentationTree().fit(X, y)
    for data, response in ((pl.from_pandas(X.assign(wage=y)), "wage"), (X, y[::-1])):
        found = pickle.loads(pickle.dumps(ia.SegmentationTree().fit(data, response)))
        assert found.summary() == expected.summary()
        np.testing.assert_array_equal(found.predict(data), expected.predict(X))


def test_a_grid_search_tunes_a_tree_on_text():
    X, y = survey()
    search = GridSearchCV(ia.SegmentationTree(response="categorical"), {"max_depth": [0, 3]}, cv=3)
    assert search.fit(X, as_classes(y, 2)).best_params_ == {"max_depth": 3}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X.assign(age=np.inf), y), "row 0, column 'age' is infinite"),
        (lambda X, y: (X, y.mask(y.index == 4)), "row 4, column 'wage' is missing"),
        (lambda X, y: (X, as_classes(y, 2).mask(y.index == 4)), r"'wage' is missing \(NaN\) in row 4"),
        (lambda X, y: (X.assign(who=[f"p{k}" for k in X.index]), y), "'who'.*identifier"),
        (lambda X, y: (X.assign(age=X.age.astype(str).fillna("n/a")), y), "'age' holds numbers as text"),
        (lambda X, y: (X.assign(day=pd.Timestamp(0)), y), "'day' holds datetime"),
        (lambda X, y: (X, X.age.astype(str).fillna("n/a")), "response 'age' is text.*'n/a'"),
        (lambda X, y: (X, "agee"), "nearest is 'age'"),
        (lambda X, y: (X, y.to_numpy()[1:]), "each of the 300 rows"),
        (lambda X, y: (X, ["age", "job"]), "one column"),
    ],
)
def test_bad_input_is_named(spoil, message):
    with pytest.raises(ValueError, match=message):
        ia.SegmentationTree().fit(*spoil(*survey()))


@pytest.mark.parametrize("option", ["max_depth", "min_leaf", "min_gain", "alpha", "response", "unseen"])
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=option):
        ia.SegmentationTree(**{option: -1}).fit(*survey())


@pytest.mark.parametrize("value", [0.1, "yes"])
def test_a_constant_response_is_one_leaf(value):
    X = survey()[0]
    with pytest.warns(ia.InerciaWarning, match="constant"):
        tree = untested().fit(X, [value] * len(X))
    assert set(tree.predict(X)) == {value}
    assert "1 leaf" in tree.summary()
    assert tree.plot().texts
    assert "Rules" in tree.to_json()


@pytest.mark.parametrize("classes", [0, 3])
def test_the_drawing_shows_each_node_in_a_box_of_its_own(classes):
    X, y = survey()
    tree = untested().fit(X.rename(columns={"age": "$age^$"}), as_classes(y, classes))
    ax, shown = tree.plot(3), tree.nodes_.query("depth <= 3")
    ax.figure.canvas.draw()
    boxes = [patch.get_window_extent() for patch in ax.patches[: len(shown)]]
    for text, box, count in zip(ax.texts, boxes, shown.n, strict=True):
        assert f"n = {count}," in text.get_text()
        assert box.count_contains(text.get_window_extent().corners()) == 4
        assert box.count_overlaps(boxes) == 1


def test_the_kernels_refuse_what_would_be_read_out_of_bounds():
    limits, ones = SplitLimits(9, 2, 1, 0, 1, None), np.ones(3)
    with pytest.raises(ValueError, match="numbered from 0"):
        grow_segments([[1, 2, 3]], [0], [0, 1, 3], 3, ones, ones, limits)
    segments = grow_segments([[1, 1, 1], [1, 2, 3]], [0, 0], [0, 1, 3], 1, ones, ones, limits)
    with pytest.raises(ValueError, match="do not form a tree"):
        segments.descend([[1.0]])
