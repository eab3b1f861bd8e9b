import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: text
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if "```python" in (text := page.read_text(encoding="utf-8"))
}
INPUTS = {"examples", "tests"}


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_a_page_run_and_print_what_it_says(page, tmp_path, monkeypatch, capsys):
    for folder in INPUTS:
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)

    exec("\n".join(blocks(page, "python")), {})

    plt.close("all")
    printed = re.sub(" +\n", "\n", capsys.readouterr().out)
    assert not re.search(r"\bnan\b", printed, re.IGNORECASE)
    if page.startswith("tutorial-"):
        assert [output for output in blocks(page, "text") if output not in printed] == []
        assert {".pdf", ".html"} <= {file.suffix for file in tmp_path.iterdir()}
