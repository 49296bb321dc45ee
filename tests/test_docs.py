"""The examples in the docs are true, their links lead somewhere, and the manual stays short."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.list_tokenizers import table
from tests.conftest import ROOT
from tokviz.catalog import catalog

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MAX_WORDS = 15_000


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = [(page, block) for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]
    return [pytest.param(block, id=f"{page.stem}-{index}") for index, (page, block) in enumerate(found)]


@pytest.fixture(autouse=True)
def on_disk(load):
    for name in set(catalog().workshop) - {"gemini-3.5"}:
        load(name)


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_the_docs_show(block):
    if not shutil.which("bash"):
        pytest.skip("the docs' commands are written for bash")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    examples = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    assert examples
    for command, shown in examples:
        done = subprocess.run(
            ["bash", "-c", command], cwd=ROOT, env=env, capture_output=True, encoding="utf-8"
        )
        printed = done.stdout + (done.stderr if done.returncode else "")
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        shown = re.sub(r"^\.\.\.\n", "...", shown, flags=re.MULTILINE)
        assert doctest.OutputChecker().check_output(shown, printed, flags), f"{command}\n{printed}"


@pytest.mark.parametrize("block", blocks("pycon"))
def test_python_gives_what_the_docs_show(block, monkeypatch):
    monkeypatch.chdir(ROOT)
    example = doctest.DocTestParser().get_doctest(block, {}, "docs", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted and not failed


def test_the_table_of_tokenizers_is_the_catalogs():
    assert table() in (ROOT / "docs" / "tokenizers.md").read_text(encoding="utf-8")


def test_the_manual_stays_short():
    """As `wc -w` counts. To make room, move a rule into the docstring of the code that applies it."""
    words = {page.name: len(page.read_text(encoding="utf-8").split()) for page in PAGES}
    assert sum(words.values()) <= MAX_WORDS, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
