import re

from .cases import CASES, HERE
from .test_tables import TABLES

NEED_NO_FEATURE = {"carpentier_likelihood"}


def test_no_published_case_is_left_unused():
    sources = "".join(path.read_text(encoding="utf-8") for path in HERE.glob("test_*.py"))
    named = set(re.findall(r'"(\w+)"', re.sub(r"NEED_NO_FEATURE = .*", "", sources)))
    assert CASES.keys() - named - set(TABLES) == NEED_NO_FEATURE


def test_all_the_reference_cases_are_there():
    assert len(list((HERE.parent / "reference" / "cases").glob("*.json"))) >= 65
