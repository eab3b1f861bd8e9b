"""Rewrites the remedies in the library's messages, so that they name options of the command."""

import re
import shlex
from argparse import Namespace

# For a keyword, alone or with a value, the first of these options that the method has.
_OPTIONS = {
    'totals="keep"': ["--keep-totals"],
    'missing="impute"': ["--impute", "--missing-as impute"],
    'missing="category"': ["--missing-as category"],
    'missing="passive"': ["--missing-as passive"],
    "scale=False": ["--no-scale"],
    "value_labels=False": ["--codes"],
    "n_components": ["--axes"],
    "n_clusters": ["--clusters"],
    "n_jobs": ["--jobs"],
    "random_state": ["--seed"],
    "sample_weight": ["--weights"],
    "clusters": ["--psu"],
    "supplementary_columns": ["--supplementary"],
    "client": ["--scheduler"],
}
_PHRASES = {
    " nominal=True gives nominal ones.": "",
    " in long=.": " in long=. If each line is an individual, pass --cross.",
    "columns= names": "The command names",  # Several options add to the columns that are read.
    "n_resamples must": "The number of replicates must",
    "Drop it": "Leave it out with --drop",
}
_VALUE = r"'[^']*'|" r'"[^"]*"|\[[^\]]*\]|True|False|[\d,]*\d'
# In single quotes are the user's own labels. A keyword has a value, an underscore, or "names" after it.
_KEYWORD = re.compile(
    rf"(?<!\w)'[^']*'(?!\w)|(?<![\w/.-])([a-z_]+)(?:(=)({_VALUE})?|(?= names ')|(?<=[a-z])(?![\w/]|\.\w))"
)


def in_options(text: str, options: Namespace) -> str:
    """Turn ``decimal=","`` into ``--decimal ,``, wherever the method has such an option."""

    def rewrite(found: re.Match[str]) -> str:
        keyword, equals, value = found.groups()
        if keyword is None or not (equals or "_" in keyword or text.startswith(" names '", found.end())):
            return found[0]
        whole = _OPTIONS.get(found[0])
        for option in whole or _OPTIONS.get(keyword, [f"--{keyword.replace('_', '-')}"]):
            if option.split()[0][2:].replace("-", "_") in options:
                return option if whole else " ".join([option, *_words(value or "")])
        return found[0]

    for phrase, rewritten in _PHRASES.items():
        if "--drop" not in rewritten or "drop" in options:
            text = text.replace(phrase, rewritten)
    return _KEYWORD.sub(rewrite, text)


def _words(value: str) -> list[str]:
    if value.startswith("'"):
        return [value]
    words = re.findall(r'"([^"]*)"', value) or re.findall(r"\d+", re.sub(r",(?=\d)", "", value))
    return [f"'{word}'" if word in (".", ",") else shlex.quote(word) for word in words]
