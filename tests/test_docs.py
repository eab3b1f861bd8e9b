import re
import shlex
from functools import cache
from pathlib import Path

import pytest

from inercia.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
INPUTS = {"examples", "tests"}


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def commands(page):
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["inercia"]]


def prose(page):
    return re.sub("```.*?```", "", PAGES[page], flags=re.DOTALL)


@cache
def anchors(page):
    """As GitHub makes them."""
    headings = re.findall("^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") or commands(page)])
def test_the_examples_of_a_page_run_and_print_what_it_says(page, tmp_path, monkeypatch, capsys):
    for folder in INPUTS:
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)

    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})
    for arguments in commands(page):
        assert main(arguments) == 0, capsys.readouterr().err

    printed = re.sub(" +\n", "\n", capsys.readouterr().out)
    assert not re.search(r"\bnan\b", printed, re.IGNORECASE)
    if "tutorial-" in page or "other-packages" in page:
        assert [output for output in blocks(page, "text") if output not in printed] == []
    if "tutorial-" in page:
        assert {".pdf", ".html"} <= {file.suffix for file in tmp_path.iterdir()}


def test_no_example_hides_under_another_language():
    written = {page: text for page, text in PAGES.items() if not page.startswith("docs/api/")}
    assert set(re.findall(r"```(\w+)", "".join(written.values()))) <= {"python", "sh", "text"}


def test_every_link_resolves_and_every_page_is_linked():
    broken, linked = [], {"README.md"}
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            file = ((ROOT / page).parent / path).resolve() if path else ROOT / page
            target = file.relative_to(ROOT.resolve()).as_posix()
            linked |= {target} - {page}
            if not file.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page, path, anchor))
    assert broken == []
    assert PAGES.keys() - linked == set()
