"""The same statistical families stand in every tree."""

from pathlib import Path

import pytest

from rparity.harness.catalogue import FAMILIES, all_methods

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


@pytest.mark.parametrize(
    ("tree", "marker"),
    [("adapters/*/*.py", "\nENTRIES = "), ("benchmarks/*.py", "\nBENCHMARKS = ")],
)
def test_adapters_and_benchmarks_are_filed_by_family(tree, marker):
    found = {path.stem for path in ROOT.glob(tree) if marker in path.read_text()}
    assert found
    assert found <= set(FAMILIES)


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
