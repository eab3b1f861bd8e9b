import io

import numpy as np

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
