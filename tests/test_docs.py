"""The examples in the docs and the docstrings run, and the links lead somewhere."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = sorted(
    path
    for folder in ("eigencheck", "symbolic", "numeric", "gpu_checks")
    for path in (ROOT / folder).rglob("*.py")
)


def with_examples(paths):
    found = (path for path in paths if ">>> " in path.read_text("utf-8"))
    return [pytest.param(path, id=path.relative_to(ROOT).as_posix()) for path in found]


@pytest.mark.parametrize("page", with_examples(PAGES))
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pytest.mark.parametrize("source", with_examples(SOURCES))
def test_the_examples_of_a_module(source):
    name = ".".join(source.relative_to(ROOT).with_suffix("").parts).removeprefix("eigencheck.")
    assert doctest.testmod(importlib.import_module(f"eigencheck.{name}")).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
