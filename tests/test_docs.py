import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples(page)), page.name, "exec"), {"__name__": "example"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_first_steps_give_what_they_promise(hopfield, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "getting-started.md").read_text()
    for name, text in re.findall(r"as `(\S+)`.*\n\n```text\n([^`]*)", page):
        Path(name).write_text(text)
    commands = re.findall(r"^hopfield ((?:train|recall|solve) .*)", page, re.MULTILINE)
    _, recalled, solved = (hopfield(*command.split()) for command in commands)
    assert [row["kind"] for row in recalled["results"]] == ["stored", "stored"]
    assert solved["objective"] == 4
