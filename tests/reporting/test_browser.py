"""Opens reports, as local files, in headless Chromium."""

import itertools
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

import inercia as ia

from .models import fit, read

pytestmark = [pytest.mark.browser, pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")]
AWKWARD = [
    "<b>bold</b>",
    '<img src="x.png">',
    "</script><!--",
    '<a href="x.html">link</a>',
    "R&D &amp; &lt;5",
    "$10 to $20",
    "%{x} {{ 1 + 1 }}",
    "</svg>]]>",
    "Niño 東京",
]
POINTS = "#map .scatterlayer .point"


@pytest.fixture(scope="module")
def browser():
    paths = [shutil.which(name) for name in ("chromium", "chromedriver")]
    if not all(paths):
        pytest.fail(
            "These tests need Chromium. Run `apt-get install chromium chromium-driver`, "
            "or leave them out with -m 'not browser'."
        )
    options = webdriver.ChromeOptions()
    options.binary_location = paths[0]
    # Chromium's sandbox cannot start as root, as in a container.
    for flag in ("headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "window-size=1000,1100"):
        options.add_argument(f"--{flag}")
    options.add_argument("--disable-component-update")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(paths[1])) as driver:
        yield driver


@pytest.fixture
def show(browser, tmp_path):
    """Open a model's report. By the end of the test it must have logged nothing and fetched nothing else."""
    path = tmp_path / "report.html"

    def show(model, **options):
        ia.report(model, path, random_state=0, **{"test": False, "bootstrap": False} | options)
        browser.get_log("performance")
        browser.get(path.as_uri())
        wait(browser, "!document.querySelector('#map:not([data-plane])')")
        return browser

    yield show
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    urls = {one["params"]["request"]["url"] for one in events if one["method"] == "Network.requestWillBeSent"}
    assert {url for url in urls if not url.startswith("data:")} == {path.as_uri()}
    assert browser.get_log("browser") == []


def wait(page, condition):
    WebDriverWait(page, 30, 0.05).until(lambda _: page.execute_script(f"return {condition}"))


def each(page, selector, expression="one.textContent"):
    return page.execute_script(
        f"return [...document.querySelectorAll(arguments[0])].map(one => {expression})", selector
    )


def boxes(page, selector):
    return np.array(
        each(page, selector, "(b => [b.left, b.top, b.right, b.bottom])(one.getBoundingClientRect())")
    )


def pixels(page):
    """Return where the points are drawn, with the second coordinate upwards."""
    places = each(page, POINTS, "(m => [m.e, -m.f])(one.transform.baseVal[0].matrix)")
    return np.array(places)


def scale_of(page, model, axes):
    """Check that the points are the model's, on one scale for both axes, and return it."""
    points, drawn = np.vstack([model.rows_.coordinates[axes], model.columns_.coordinates[axes]]), pixels(page)
    scale = np.ptp(drawn[:, 0]) / np.ptp(points[:, 0])
    np.testing.assert_allclose(drawn - drawn[0], scale * (points - points[0]), atol=0.1)
    return scale


def hover(page, place):
    page.execute_script("document.getElementById('map').scrollIntoView()")
    point = page.find_elements(By.CSS_SELECTOR, POINTS)[place]
    webdriver.ActionChains(page, 0).move_to_element(point).perform()
    wait(page, "document.querySelector('.hovertext')")
    return each(page, ".hovertext tspan.line")


def test_the_map_has_equal_scales_and_labels_apart_on_the_plane_chosen(show):
    ca = fit("CA")
    page = show(ca, bootstrap=ca.bootstrap(199))
    for axes in (["Dim1", "Dim2"], ["Dim2", "Dim4"]):
        name = " \N{MULTIPLICATION SIGN} ".join(axes)
        Select(page.find_element(By.ID, "plane")).select_by_visible_text(name)
        wait(page, f"document.getElementById('map').dataset.plane == '{name}'")

        scale_of(page, ca, axes)
        assert [title[:4] for title in each(page, ".xtitle, .ytitle")] == axes
        assert sorted(each(page, ".annotation-text")) == sorted([*ca.rows_.labels, *ca.columns_.labels])
        for a, b in itertools.combinations(boxes(page, ".annotation-text"), 2):
            assert (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).min() < 1


def test_the_ellipses_drawn_are_the_edges_of_the_bootstraps_regions(show):
    ca = ia.CA().fit(read("housetasks"))
    page = show(ca, bootstrap=(boot := ca.bootstrap(199)))
    traces = page.execute_script(
        "return document.getElementById('map').data.filter(one => one.name == 'regions')"
    )
    edges = np.array([traces[0]["x"], traces[0]["y"]], float).T.reshape(13, 50, 2)[:, :-1]
    centres = ca.rows_.coordinates.to_numpy()[:, :2]
    for edge in edges.swapaxes(0, 1):
        assert boot.rows.contains(centres + 0.99 * (edge - centres)).all()
        assert not boot.rows.contains(centres + 1.01 * (edge - centres)).any()

    page.find_element(By.XPATH, "//label[contains(., 'Confidence regions')]").click()
    wait(page, "document.getElementById('map').data.length == 2")


def test_dragging_zooms_on_equal_scales_and_the_home_button_goes_back(show):
    ca = fit("CA")
    page = show(ca)
    before, area = scale_of(page, ca, ["Dim1", "Dim2"]), page.find_element(By.CSS_SELECTOR, ".nsewdrag")
    page.execute_script("arguments[0].scrollIntoView()", area)
    drag = webdriver.ActionChains(page, 20).move_to_element_with_offset(area, -250, -80).click_and_hold()
    drag.move_by_offset(80, 50).move_by_offset(120, 80).release().perform()
    wait(page, "document.querySelectorAll('.annotation-text').length < 37")

    spans = page.execute_script(
        "const l = document.getElementById('map').layout; return [l.xaxis.range, l.yaxis.range]"
    )
    across, up = np.divide([area.size["width"], area.size["height"]], np.ptp(spans, axis=1))
    assert across == pytest.approx(up, rel=0.01)
    assert across > 2 * before

    page.find_element(By.CSS_SELECTOR, "[data-title='Reset axes']").click()
    wait(page, "document.querySelectorAll('.annotation-text').length == 37")
    assert scale_of(page, ca, ["Dim1", "Dim2"]) == pytest.approx(before, rel=0.01)


def test_a_hover_gives_the_points_figures(show):
    ca = fit("CA")
    lines = hover(show(ca), ca.rows_.labels.get_loc("reuma"))
    (x, y), quality = ca.rows_.coordinates.loc["reuma"].iloc[:2], ca.rows_.cos2.loc["reuma"].iloc[:2].sum()
    assert lines[:5] == [
        "reuma",
        "Rows",
        f"Dim1: {x:#.3g}",
        f"Dim2: {y:#.3g}",
        f"Quality (cos²): {quality:.1%}",
    ]


def test_a_heading_sorts_by_number_up_and_then_down(show):
    ca = fit("CA")
    page = show(ca)
    table = page.find_element(By.XPATH, "//details[summary='Rows']")
    page.execute_script("arguments[0].id = 'sorted'", table)
    expected = ca.rows_.coordinates["Dim1"].sort_values().index.tolist()
    for order in (expected, expected[::-1]):
        table.find_element(By.XPATH, ".//button[.='Dim1']").click()
        assert each(page, "#sorted tbody th") == order


@pytest.mark.parametrize("columns", [2, 4], ids=["one axis", "a plane"])
def test_awkward_labels_stay_text_on_the_map_and_in_hovers_tables_and_trees(columns, show):
    counts = np.random.default_rng(1).integers(5, 90, (len(AWKWARD), columns))
    ca = ia.CA().fit(pd.DataFrame(counts, AWKWARD))
    page = show(ca, tree=ca.cluster(2))

    for selector in (".annotation-text" if columns > 2 else ".ytick text", "tbody th", ".picture text"):
        assert set(AWKWARD) <= set(each(page, selector))
    assert hover(page, 3)[0] == AWKWARD[3]
    assert each(page, "main img, main a:not(.modebar-btn), main b") == []
    assert all(label in " ".join(each(page, "article p")) for label in AWKWARD)


def test_awkward_names_of_groups_stay_text_in_the_legend(show):
    groups = np.repeat(AWKWARD[:4], 10)
    data = np.random.default_rng(0).normal(size=(40, 3)) + np.repeat(np.eye(4, 3), 10, axis=0)
    page = show(ia.DiscriminantAnalysis().fit(pd.DataFrame(data, columns=AWKWARD[4:7]), groups))
    assert {f"■{name}" for name in AWKWARD[:4]} <= set(each(page, "#legend label"))
    assert hover(page, 0)[2] == f"Group {AWKWARD[0]}"


@pytest.mark.parametrize("name", ["no axes", "skew", "two groups", "KMeans", "Mediation"])
def test_other_pages_open_cleanly_and_fit_the_window(name, show):
    page = show(fit(name))
    assert page.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert bool(each(page, f"{POINTS}, .picture svg")) == (name != "no axes")


def test_printing_unfolds_the_short_tables_and_fits_the_map_to_the_paper(show):
    page = show(fit("MCA"))
    page.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert each(page, "details:not([open]) summary") == ["Rows"]

    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    left, _, right, _ = boxes(page, "#map .main-svg")[0]
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert 600 < right - left < 680  # A4, less its margins.
