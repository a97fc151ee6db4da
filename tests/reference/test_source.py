"""Joining scripts, and finding the packages that they name."""

import pytest

from rparity.reference import RFailure, evaluate, packages_named, script_source
from rparity.reference.environment.pins import conda_name, pins
from rparity.reference.source import SCRIPTS


def test_a_script_is_included_once_and_before_its_user(tmp_path):
    script = tmp_path / "own.R"
    script.write_text('include("core/polish")\ninclude("core/polish")  # again\nown <- 1\n')
    source = script_source(script, "core/answer", script)
    polish = script_source("core/polish")
    assert source.startswith(polish)
    assert source.removeprefix(polish).split() == ["own", "<-", "1"]


def test_a_missing_script_is_named():
    with pytest.raises(RFailure, match=r"absent\.R"):
        script_source("counts/absent")


@pytest.mark.parametrize(
    ("code", "packages"),
    [
        ("pscl::hurdle(x); MASS:::f; stats::lm; data.table::fread", "MASS data.table pscl"),
        ("library(nnet); require('boot'); library(package = car, quietly = TRUE)", "boot car nnet"),
        ("# it's not mirt::mirt\nx <- 'a::b'; y <- \"\\\"c::d\"; `e::f`; coda::mcmc", "coda"),
        ("library(name, character.only = TRUE); my_library(x); x$require(y)", ""),
    ],
)
def test_packages_are_found_in_code_only(code, packages):
    assert packages_named(code) == tuple(packages.split())


def test_every_script_parses_and_names_only_pinned_packages():
    source = script_source(*sorted(SCRIPTS.rglob("*.R")))
    assert evaluate("function(data, text) length(parse(text = text))", text=source) > 1
    assert {conda_name(name) for name in packages_named(source)} <= pins().keys()
