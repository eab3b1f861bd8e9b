import io
import pickle
from functools import partial

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text

import inercia as ia
from inercia.views._canvas import open_axes
from inercia.views._labels import name_lines, place_labels
from inercia.views._style import PALETTE

from .pictures import collisions

AWKWARD = {"blue": r"$10 to \$20^$", "light": "_light"}


@pytest.fixture
def rendered(monkeypatch):
    """The box of each text, as the renderer of the last drawing measured it."""
    boxes, draw = {}, Text.draw

    def record(text, renderer):
        boxes.pop(text, None)
        if text.get_visible():
            boxes[text] = text.get_window_extent(renderer)
        draw(text, renderer)

    monkeypatch.setattr(Text, "draw", record)
    return lambda ax: [boxes[text] for text in ax.texts if text in boxes]


def saved(ax, kind, **options):
    file = io.BytesIO()
    ax.figure.savefig(file, format=kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(("model", "count"), [("table", 37), ("survey", 60)])
def test_all_labels_stay_apart_at_other_sizes_and_in_other_formats(model, count, drugs, mca, rendered):
    ax = (ia.CA().fit(drugs) if model == "table" else mca).plot()

    for size, kind, dpi in (
        (None, "png", 100),
        ((6.5, 5.5), "pdf", 72),
        ((11, 4.5), "svg", 72),
        ((7, 7), "png", 220),
    ):
        if size:
            ax.figure.set_size_inches(size)
        saved(ax, kind, dpi=dpi)
        assert len(rendered(ax)) == count
        assert collisions(rendered(ax)) == 0


def test_labels_with_no_room_are_counted_and_come_back_with_room(mca, rendered):
    ax = mca.plot(ax=plt.figure(figsize=(2.5, 2.5)).add_subplot())

    picture = saved(ax, "svg").decode()

    assert collisions(rendered(ax)) == 0
    assert f"No room for {60 - len(rendered(ax))} labels" in picture
    ax.figure.set_size_inches(9, 9)
    assert "No room" not in saved(ax, "svg").decode()
    assert len(rendered(ax)) == 60


def test_after_a_zoom_the_points_in_view_are_labelled_in_view(drugs, rendered):
    ax = ia.CA().fit(drugs).plot()
    ax.set_adjustable("box")
    ax.set(xlim=(-0.3, 0.1), ylim=(-0.1, 0.2))

    ax.figure.draw_without_rendering()

    inside = [text for text in ax.texts if -0.3 < text.xy[0] < 0.1 and -0.1 < text.xy[1] < 0.2]
    assert 5 < len(inside) == len(rendered(ax)) < 37
    assert all(ax.bbox.contains(*corner) for box in rendered(ax) for corner in box.get_points())


def test_the_names_on_one_axis_shrink_to_stay_apart(drugs, rendered):
    ax = ia.CA().fit(drugs).plot(1, ax=plt.figure(figsize=(5, 3.5)).add_subplot())
    ax.figure.draw_without_rendering()
    assert len(rendered(ax)) == 37
    assert collisions(rendered(ax)) == 0


def test_labels_of_several_calls_avoid_each_other_and_one_that_the_user_moved(rendered):
    ax = open_axes(None)
    ax.set(xlim=(-1, 1), ylim=(-1, 1))
    moved, hidden, removed = place_labels(ax, np.zeros((3, 2)), ["moved", "hidden", "removed"])
    for _ in range(4):
        place_labels(ax, np.zeros((3, 2)), ["the same"] * 3)
    moved.xyann = (20, 8)
    hidden.set_visible(False)
    removed.remove()

    ax.figure.draw_without_rendering()

    assert moved.xyann == (20, 8)
    assert len(rendered(ax)) == 13
    assert collisions(rendered(ax)) == 0


@pytest.mark.parametrize(
    "plot",
    [
        lambda ca: ca.plot(),
        lambda ca: ca.plot(1),
        lambda ca: ca.plot(colour=list(ca.rows_.labels), labels=0),
        lambda ca: ca.plot_contributions(of="rows"),
        lambda ca: ca.plot_residuals(),
        lambda ca: ia.CA().fit(ca.table_.T).plot_residuals(),
        lambda ca: ca.plot_optimal_scores(),
        lambda ca: ia.CA().fit(ca.table_.iloc[:3]).plot_profiles(of="columns"),
        lambda ca: ca.cluster(2).plot(),
    ],
)
def test_labels_are_text_in_an_svg_just_as_they_were_typed(caith, plot):
    picture = saved(plot(ia.CA().fit(caith.rename(AWKWARD))), "svg").decode()
    for label in AWKWARD.values():
        assert f">{label}<" in picture


def test_a_pdf_has_real_fonts_on_the_users_figure_too_and_the_settings_are_left_alone(caith):
    before = dict(mpl.rcParams)
    ax = ia.CA().fit(caith).plot(ax=plt.figure().subfigures(1, 2)[0].add_subplot())
    file = io.BytesIO()

    pickle.loads(pickle.dumps(ax.get_figure(root=True))).savefig(file, format="pdf")

    assert b"/FontFile2" in file.getvalue()
    assert b"/Type3" not in file.getvalue()
    assert dict(mpl.rcParams) == before


def test_a_page_of_a_longer_pdf_is_written_for_the_fonts_that_the_file_embeds(caith):
    figure, files = ia.CA().fit(caith).plot().figure, [io.BytesIO(), io.BytesIO()]
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for file, save in zip(files, (figure.savefig, partial(Figure.savefig, figure)), strict=True):
        with PdfPages(file, metadata={"CreationDate": None}) as pages:
            save(pages, format="pdf")
    assert files[0].getvalue() == files[1].getvalue()


# The usual simulations of full protanopia and deuteranopia (Machado's matrices), on linear RGB.
@pytest.mark.parametrize(
    "vision",
    [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ],
)
def test_the_colours_differ_for_colour_blind_readers(vision):
    def least_gap(colours):
        seen = (np.array([to_rgb(one) for one in colours]) ** 2.2 @ np.transpose(vision)).clip(0, 1) ** (
            1 / 2.2
        )
        return np.linalg.norm(seen[:, None] - seen, axis=2)[np.triu_indices(len(seen), 1)].min()

    assert least_gap(PALETTE) > 0.15 > least_gap(mpl.color_sequences["tab10"][:7])


def test_names_of_lines_get_their_room_beside_a_logarithmic_axis():
    ax = plt.figure(layout="constrained").add_subplot(xscale="log", xlim=(0.1, 10), ylim=(-1, 1))
    name_lines(ax, ["a rather long name"], ["black"])
    ax.figure.savefig(io.StringIO(), format="svg")
    assert ax.get_position().x0 > 0.15
