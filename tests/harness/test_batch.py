import json


def test_a_killed_worker_fails_its_own_case_alone(project, rparity):
    (project / "sides.py").write_text(
        "import os\ndef fine(data): return {'n': len(data)}\n"
        "def killed(data): os.kill(os.getpid(), 9)\n"
    )
    for name, function in {"a": "fine", "b": "killed", "c": "fine", "d": "fine"}.items():
        (project / f"{name}.toml").write_text(
            f'data = "counts.csv"\npython = "sides.py:{function}"\n'
            'r = "function(data) list(n = nrow(data))"\n'
        )
    result = rparity("check", *(f"{name}.toml" for name in "abcd"), "-j2", "--json", "out.json")
    cases = json.loads((project / "out.json").read_text())["cases"]
    assert [case["verdict"] for case in cases] == ["agree", "error", "agree", "agree"]
    assert "died" in cases[1]["error"]
    assert result.exit_code == 3
