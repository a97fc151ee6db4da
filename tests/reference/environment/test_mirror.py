"""The installer on other platforms and bad networks, against a local channel of empty packages."""

import hashlib
import http.server
import io
import json
import os
import tarfile
import threading
from contextlib import suppress

import pytest
from filelock import FileLock

from rparity.reference import RFailure, install
from rparity.reference.environment import locations
from rparity.reference.environment.pins import CORE, METHOD_PACKAGES, conda_name

# As in conda-forge's feedstocks.
LACKING = {
    "linux-aarch64": {"r-clustercrit", "r-mirt"},
    "osx-arm64": {"r-clustercrit", "r-pscl"},
    "osx-64": set(),
}
PRETENCE = """
import platform, rattler
from rparity.reference.environment import stalls
platform.machine = lambda: "arm64"
rattler.Subdir.current = lambda: rattler.Subdir({subdir!r})
stalls.PATIENCE_SECONDS = {patience}
"""


def channel_files():
    files = {"/noarch/repodata.json": b'{"packages": {}}'}
    for subdir, lacking in LACKING.items():
        records = {}
        for name in {*CORE, *map(conda_name, METHOD_PACKAGES)} - lacking:
            version = CORE.get(name, "1.*").replace("*", "0")
            record = {"name": name, "version": version, "build": "0", "build_number": 0}
            record |= {"subdir": subdir, "depends": []}
            content = archive({"index": record, "paths": {"paths": [], "paths_version": 1}})
            record |= {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}
            records[file := f"{name}-{version}-0.tar.bz2"] = record
            files[f"/{subdir}/{file}"] = content
        files[f"/{subdir}/repodata.json"] = json.dumps({"packages": records}).encode()
    return files


def archive(parts):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2", compresslevel=1) as tar:
        for name, value in parts.items():
            member = tarfile.TarInfo(f"info/{name}.json")
            member.size = len(text := json.dumps(value).encode())
            tar.addfile(member, io.BytesIO(text))
    return packed.getvalue()


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path)
        fault = self.server.faults.pop(self.path, None)
        if content is None or fault == "503":
            return self.send_error(503 if fault else 404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        step = len(content) // 20 + 1
        with suppress(OSError):
            for start in range(0, len(content) * (self.command == "GET"), step):
                self.wfile.write(content[start : start + step])
                self.server.closing.wait({None: 0, "slow": 0.25, "stall": None}[fault])
        return None

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Have the installer take this for another platform, whose mirror has faults, once each."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.closing = channel_files(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("RPARITY_R", "pinned")
        monkeypatch.setenv("RPARITY_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("RPARITY_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.syspath_prepend(tmp_path)

        def become(subdir, faults=(), *, rosetta=False, patience=60):
            server.faults = dict(faults)
            pretence = PRETENCE.format(subdir=subdir, patience=patience)
            (tmp_path / "sitecustomize.py").write_text(pretence)
            (tmp_path / "arch").write_text(f"#!/bin/sh\nexit {int(not rosetta)}")
            (tmp_path / "arch").chmod(0o755)
            return server.faults

        yield become
        server.closing.set()
        server.shutdown()


def test_a_package_that_a_platform_lacks_does_not_block_the_others(machine, capfd):
    machine("linux-aarch64")
    install("all")
    assert {*map(conda_name, METHOD_PACKAGES)} - locations.installed().keys() == {
        "r-clustercrit",
        "r-mirt",
    }
    assert "has no r-clustercrit, r-mirt for this R on linux-aarch64" in capfd.readouterr().err
    with pytest.raises(RFailure, match=r"no r-mirt .*RPARITY_R=system"):
        install(["mirt"])


def test_apple_silicon_falls_back_to_the_intel_build(machine):
    machine("osx-arm64", rosetta=True)
    install()
    install(["pscl"])
    assert {pin["subdir"] for pin in locations.installed().values()} == {"osx-64"}
    assert "r-pscl" in locations.installed()


@pytest.mark.sweep
def test_without_rosetta_apple_silicon_gets_what_there_is_and_the_way_to_the_rest(machine):
    machine("osx-arm64")
    with pytest.raises(RFailure, match=r"no r-pscl .*install-rosetta"):
        install(["MASS", "pscl"])
    assert locations.installed()["r-mass"]["subdir"] == "osx-arm64"


def test_one_503_does_not_fail_a_solve(machine):
    faults = machine("osx-64", {"/osx-64/repodata.json": "503"})
    install()
    assert not faults
    assert locations.installed().keys() == CORE.keys()


@pytest.mark.parametrize(
    "file", ["r-base-4.5.0-0.tar.bz2", pytest.param("repodata.json", marks=pytest.mark.sweep)]
)
def test_a_stalled_download_fails_frees_the_lock_and_can_be_resumed(machine, tmp_path, file):
    machine("osx-64", {f"/osx-64/{file}": "stall"}, patience=1)
    with pytest.raises(RFailure, match=r"stalled.*try again"):
        install()
    with FileLock(tmp_path / "cache/install.lock", timeout=0):
        assert not locations.installed()
    machine("osx-64")
    install()
    assert locations.installed().keys() == CORE.keys()


@pytest.mark.sweep
@pytest.mark.parametrize("file", ["r-base-4.5.0-0.tar.bz2", "repodata.json"])
def test_a_slow_download_is_not_taken_for_a_stalled_one(machine, file):
    faults = machine("osx-64", {f"/osx-64/{file}": "slow"}, patience=2)
    install()
    assert not faults
    assert locations.installed().keys() == CORE.keys()
