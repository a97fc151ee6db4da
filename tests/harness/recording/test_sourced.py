import shutil

import pytest

from rparity.harness import check

FILES = {
    "main.R": """source(file.path(getwd(), "lib", paste0("out", "er.R")), chdir = TRUE)
        f <- function(data) {
          sys.source("../shared.R", environment())
          write.csv(data, "output.csv"); read.csv("output.csv")
          saveRDS(1, scratch <- tempfile()); readRDS(scratch); library(MASS)
          list(m = centre(data$x) * scale + read.csv("shift.csv")$by)
        }""",
    "lib/outer.R": "eval(parse('inner.R'))\n",
    "lib/inner.R": "centre <- mean\n",
    "../shared.R": "scale <- 1\n",
    "shift.csv": "by\n0\n",
}


@pytest.fixture
def study(tmp_path, counts):
    """A recorded project that has since moved, and a function that replays it."""

    def run(folder, mode):
        sides = {"python": {"m": counts.x.mean()}, "r": f"{folder}/main.R:f"}
        return check(data=counts, mode=mode, recording=folder / "answer.json", **sides)

    (tmp_path / "old/study/lib").mkdir(parents=True)
    for name, text in FILES.items():
        (tmp_path / "old/study" / name).write_text(text)
    run(tmp_path / "old/study", "record").assert_ok()
    folder = shutil.move(tmp_path / "old", tmp_path / "new") / "study"
    return folder, lambda: run(folder, "replay")


def test_a_change_in_any_file_that_r_read_makes_the_recording_stale(study):
    folder, replay = study
    for name in FILES.keys() - {"main.R"}:
        (folder / name).write_text(FILES[name] + "1\n")
        assert f"{name}, which the R code reads, has changed" in replay().error
        (folder / name).unlink()
        assert "is missing" in replay().error
        (folder / name).write_text(FILES[name])


def test_a_move_other_line_endings_and_rs_own_output_do_not(study):
    folder, replay = study
    (folder / "output.csv").unlink()
    (folder / "lib/inner.R").write_bytes(b"centre <- mean\r\n")
    replay().assert_ok()
