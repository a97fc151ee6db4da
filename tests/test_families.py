"""The same statistical families stand in every tree."""

import sys
from pathlib import Path

import pytest

from rparity.adapters import all_adapters
from rparity.harness.catalogue import FAMILIES, all_methods, find_method

ROOT = Path(__file__).parent.parent
# What each tree holds besides its families.
TREES = {
    "harness/catalogue/*/": set(),
    "methods/*/": {"core"},
    "reference/scripts/*/": {"core", "readers"},
    "tests/methods/*/": {"core"},
    "docs/methods/*": set(),
}


@pytest.mark.parametrize("tree", TREES)
def test_a_tree_holds_only_the_families(tree):
    found = {path.stem for path in ROOT.glob(tree) if not path.name.startswith(("_", "."))}
    assert found
    assert found - TREES[tree] <= set(FAMILIES)


def test_benchmarks_are_filed_by_family():
    found = {x.stem for x in ROOT.glob("benchmarks/*.py") if "\nBENCHMARKS = " in x.read_text()}
    assert found
    assert found <= set(FAMILIES)


def test_an_adapters_entries_are_filed_by_family():
    entries = [entry for adapter in all_adapters() for entry in adapter.entries]
    for entry in entries:
        place = next(x for x in entries_by_module() if entry in x.ENTRIES).__name__.split(".")
        assert place[3] == find_method(entry.method).family, place
    assert entries


def entries_by_module():
    modules = [x for name, x in sys.modules.items() if name.startswith("rparity.adapters.")]
    return [each for each in modules if hasattr(each, "ENTRIES")]


@pytest.mark.parametrize("method", list(all_methods()), ids=lambda method: method.name)
def test_a_methods_parts_are_in_its_family(method):
    place = f"{method.family}/{method.name}"
    assert (ROOT / f"harness/catalogue/{place}.py").exists()
    assert (ROOT / f"reference/scripts/{place}.R").exists()
    assert (ROOT / f"methods/{place}.py").exists() == method.has_native
    pages = [
        ROOT / f"docs/methods/{method.family}.md",
        *ROOT.glob(f"docs/methods/{method.family}/*"),
    ]
    assert any(method.name in page.read_text() for page in pages if page.exists())
