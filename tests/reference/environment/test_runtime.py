"""Choosing an R with RPARITY_R, and ``rparity env``."""

import sys

import pytest
from click.testing import CliRunner

from rparity.harness.commands.env import env
from rparity.reference import RFailure, evaluate, install, prewarm, status
from rparity.reference.environment import locations
from rparity.reference.environment.finding import find_rscript
from rparity.reference.environment.pins import pins
from rparity.reference.environment.runtime import kind, runtime


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RPARITY_R", "pinned")
    monkeypatch.setenv("RPARITY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_with_no_r_calls_fail_and_nothing_is_downloaded(empty_cache, monkeypatch):
    monkeypatch.setenv("RPARITY_R", "none")
    prewarm()
    for action in (lambda: evaluate("1"), install):
        with pytest.raises(RFailure, match="RPARITY_R=none"):
            action()
    assert (status().kind, status().ready) == ("none", False)
    assert not empty_cache.exists()


def test_looking_and_prewarming_install_nothing(empty_cache):
    prewarm(["MASS"])
    shown = CliRunner().invoke(env)
    assert shown.exit_code == 0
    assert "not installed yet" in shown.output
    assert not empty_cache.exists()


def test_a_cache_that_cannot_be_made_is_explained(empty_cache):
    empty_cache.write_text("a file")
    with pytest.raises(RFailure, match="RPARITY_CACHE"):
        evaluate("1")


def test_an_unknown_setting_lists_the_choices(monkeypatch):
    monkeypatch.setenv("RPARITY_R", "mine")
    with pytest.raises(RFailure, match="pinned, system or none"):
        evaluate("1")


def test_a_missing_system_r_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("RPARITY_R", "system")
    monkeypatch.setenv("R_HOME", str(tmp_path))
    with pytest.raises(RFailure, match="no Rscript in R_HOME"):
        evaluate("1")


def test_the_newest_r_is_found_in_the_folders_that_windows_installs_to(tmp_path, monkeypatch):
    for home in ("all/R/R-4.9.1", "mine/Programs/R/R-4.10.0", "all/R/R-5.0.0"):
        (tmp_path / home / "bin").mkdir(parents=True)
        if "5.0.0" not in home:  # Uninstalling leaves the folder.
            (tmp_path / home / "bin/Rscript").touch(0o755)
    monkeypatch.delenv("R_HOME", raising=False)
    for name, folder in {"PATH": "none", "PROGRAMFILES": "all", "LOCALAPPDATA": "mine"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    assert find_rscript() == str(tmp_path / "mine/Programs/R/R-4.10.0/bin/Rscript")


def test_windows_uses_the_user_s_own_r(monkeypatch):
    monkeypatch.delenv("RPARITY_R", raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert kind() == "system"
    monkeypatch.setenv("RPARITY_R", "pinned")
    with pytest.raises(RFailure, match="installs no R on Windows"):
        runtime()


def test_a_system_r_without_rpy2_names_the_extra(monkeypatch):
    monkeypatch.setenv("RPARITY_R", "pinned")
    install()
    monkeypatch.setenv("R_HOME", str(locations.prefix() / "lib" / "R"))
    monkeypatch.setenv("RPARITY_R", "system")
    monkeypatch.setitem(sys.modules, "rpy2", None)
    with pytest.raises(RFailure, match=r"\[system-r\]"):
        evaluate("1")


def test_env_installs_packages_and_shows_their_versions(monkeypatch):
    monkeypatch.setenv("RPARITY_R", "pinned")
    shown = CliRunner().invoke(env, ["install", "pscl"])
    assert shown.exit_code == 0
    assert "pscl=" + evaluate('packageDescription("pscl")$Version') in shown.output
    assert evaluate("format(getRversion())") + " (pinned, ready)" in shown.output


@pytest.mark.parametrize(
    ("setting", "arguments", "exit_code"),
    [("none", ["repair"], 3), ("pinned", ["install", "a b"], 2), ("pinned", ["repair", "a"], 2)],
)
def test_env_fails_with_one_message(empty_cache, monkeypatch, setting, arguments, exit_code):
    monkeypatch.setenv("RPARITY_R", setting)
    shown = CliRunner().invoke(env, arguments)
    assert shown.exit_code == exit_code
    assert shown.output.count("Error: ") == 1


@pytest.mark.sweep
def test_a_package_that_is_not_pinned_is_installed_without_moving_the_pins(tmp_path, use_new_cache):
    use_new_cache(tmp_path / "cache")
    assert evaluate("gtools::mixedsort(c('a10', 'a9'))[1]") == "a9"
    installed = locations.installed()
    assert {name for name in installed if installed[name] != pins().get(name)} == {"r-gtools"}
    with pytest.raises(RFailure, match=r"no R package 'notInCondaForge'.*RPARITY_R=system"):
        evaluate("notInCondaForge::f()")
