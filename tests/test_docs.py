import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_of_a_page_run_and_print_no_nan(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("\n".join(EXAMPLES[page]), {})
    assert not re.search(r"\bnan\b", capsys.readouterr().out, re.IGNORECASE)
