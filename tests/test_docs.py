"""The examples in the README and the manual work as printed."""

import os
import re
import runpy
import shlex
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

from rparity.harness.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w./-]+\.(?:py|toml|R))\n")


def blocks(page):
    found = BLOCK.findall(page.read_text())
    return [
        (kind, code)
        for kind, code in found
        if kind in ("python", "console") or FILE_NAME.match(code)
    ]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p)], ids=lambda p: str(p.relative_to(ROOT))
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """A block that opens with a file's name is saved. Others run, and show their real output."""
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for kind, code in blocks(page):
        if named := FILE_NAME.match(code):
            Path(named[1]).write_text(code)
        elif kind == "python":
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                exec(compile(code, os.fspath(page), "exec"), namespace)
        else:
            for transcript in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                command, *shown = transcript.splitlines()
                assert_prints(command, shown)


def assert_prints(command, shown):
    program, *arguments = shlex.split(command, comments=True)
    if program == "pytest":
        result = subprocess.run(
            [sys.executable, "-m", "pytest", *arguments], capture_output=True, text=True
        )
        status, output = result.returncode, result.stdout
    else:
        assert program == "rparity"
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        status, output = result.exit_code, result.output
    assert status == (1 if any("DIFFER" in line for line in shown) else 0), output
    for line in shown:
        assert line.strip() == "..." or outline(line) in outline(output), output


def outline(text):
    """Digits of agreement vary between machines, so decimals and spacing are left out."""
    return re.sub(r"\s+", " ", re.sub(r"\d+\.\d+(e-\d+)?", "#", text)).strip()


def test_the_table_of_methods_is_the_catalogues():
    script = runpy.run_path(ROOT / "docs/method_table.py")
    assert script["PAGE"].read_text() == script["current_page"](), "Run docs/method_table.py."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", BLOCK.sub("", page.read_text()))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
