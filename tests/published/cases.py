"""The published cases, and the rule for comparing with them."""

import json
from pathlib import Path

import numpy as np

import inercia as ia

HERE = Path(__file__).parent
CASES = {
    case["id"]: case for case in json.loads((HERE / "expected.json").read_text(encoding="utf-8"))["cases"]
}


def data_file(case):
    return ia.datasets.about(Path(case["input"]).stem).path


def check_figure(figure, ours, tolerance=1e-9):
    """Compare with the recomputed values always, and with the printed ones where those are right."""
    recomputed = np.array(figure["recomputed"], float)
    ours = np.asarray(ours, float)
    if figure.get("sign_free"):
        ours = ours * np.sign(np.sum(ours * recomputed.reshape(ours.shape), axis=0))
    bound = tolerance * np.abs(recomputed).max()
    np.testing.assert_allclose(ours.ravel(), recomputed, rtol=0, atol=bound, err_msg=figure["name"])
    if figure["agrees"] and figure["precision"] != "exact":
        printed = np.array(figure["published"], float)
        np.testing.assert_allclose(
            ours.ravel(), printed, rtol=0, atol=figure["precision"] / 2 + bound, err_msg=figure["name"]
        )
