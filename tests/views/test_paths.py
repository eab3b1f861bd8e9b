import io

import numpy as np

from inercia.views._loadings import draw_measurement_model
from inercia.views._paths import Arrow, Node, draw_paths

NODES = [Node("$1 or $2", 0, 0), Node("g", 2, 1.2, "oval"), Node("y", 4, 0, note="0.5")]


def test_arrows_stop_at_the_outlines_and_labels_lie_on_their_curves():
    ax = draw_paths(NODES, [Arrow(0, 1, "a"), Arrow(0, 2, "c", both=True, bend=0.3)])
    ax.figure.canvas.draw()
    texts = {text.get_text(): text for text in ax.texts}

    for arrow, label in zip(ax.patches, "ac", strict=True):
        start, control, end = arrow.get_path().vertices[:3]
        steps = np.linspace(0, 1, 500)[:, None]
        curve = (1 - steps) ** 2 * start + 2 * steps * (1 - steps) * control + steps**2 * end
        assert np.linalg.norm(curve - texts[label].get_position(), axis=1).min() < 0.02
        assert not texts["$1 or $2"].get_bbox_patch().contains_point(ax.transData.transform(start), radius=0)


def test_labels_stay_as_typed():
    file = io.StringIO()
    draw_paths(NODES, []).figure.savefig(file, format="svg")
    assert ">$1 or $2<" in file.getvalue()
    assert ">y (0.5)<" in file.getvalue()


def test_the_labels_of_cross_loadings_do_not_overlap():
    loadings = [(row, 9 + row // 3) for row in range(9)] + [(2, 10), (3, 9), (5, 11), (6, 10), (8, 9), (4, 9)]
    cells = [(True, *cell, -0.25, False) for cell in loadings] + [(False, k, k, 1, False) for k in range(12)]
    ax = draw_measurement_model(list("abcdefghi"), list("FGH"), cells)
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text().endswith("0.25")]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(loadings)
