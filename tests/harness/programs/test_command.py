import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from rparity import compare
from rparity.harness.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return a function that writes some files and runs the command."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def run(command, files=()):
        for name, text in dict(files).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        return result.exit_code, result.output

    return run


def test_only_the_report_is_written_and_it_lists_what_has_no_partner(run):
    files = {
        "helper.py": "TWO = 2",
        "a.py": "import helper\nn_rows = helper.TWO\nmine = [1]\nfor odd in [1]: pass\nexit()",
        "a.R": "n.rows <- 2L\nyours <- 1\nodd <- 1\nplot(1)\nq()\nn.rows <- 3",
    }
    status, output = run("compare a.R a.py --json out.json", files)
    assert status == 0, output
    assert sorted(x.name for x in Path().iterdir()) == sorted([*files, "out.json"])
    report = json.loads(Path("out.json").read_text())
    assert [case["name"] for case in report["cases"]] == ["n_rows"]
    assert report["unmatched"] == [
        {"name": "mine", "side": "python"},
        {"name": "yours", "side": "r"},
        {"name": "odd", "side": "python", "reason": "in Python, it is a loop variable."},
    ]


def test_no_pair_of_results_escapes_comparison(run):
    python = """import pandas as pd
for n in [1]: pass
n = 2
_hidden = 1
same, other = {3, 1, 2}, {1, 2}
odd = object()
wait = pd.Timedelta(days=2)
span = pd.Timedelta(days=2)
arms = pd.DataFrame({"age": [1.5, 2.5]}, index=[1, 2])
"""
    r = """for (n in 1) next
n <- 3; .hidden <- 2; same <- c(2, 3, 1); other <- c(1, 3); odd <- 1
wait <- as.difftime(2, units = "hours"); span <- as.difftime(48, units = "hours")
arms <- data.frame(age = c(1.5, 2.5), row.names = c("2", "1"))
"""
    status, output = run("compare a.py a.R --json out.json", {"a.py": python, "a.R": r})
    verdicts = {x["name"]: x["verdict"] for x in json.loads(Path("out.json").read_text())["cases"]}
    differing = dict.fromkeys(["n", "_hidden", "other", "wait", "arms"], "differ")
    assert verdicts == {**differing, "same": "agree", "span": "agree", "odd": "error"}, output
    assert status == 3


def test_a_program_that_fails_gives_its_own_error_and_line(run):
    files = {"a.py": "x = 1\n\n1 / 0", "a.R": "x <- 1\nstop('no data')"}
    status, output = run("compare a.py a.R", files)
    assert status == 3
    assert "Python failed (a.py, line 3): ZeroDivisionError" in output
    assert "R failed (a.R, line 2): no data" in output
    assert "x  a.py  AGREE" in output


def test_folders_are_paired_by_name_and_nothing_paired_is_bad_input(run):
    files = {"a/table_1.csv": "id,x\n1,2\n", "b/table.1.tsv": "x\tid\n3\t1\n", "c/z.csv": "x\n1\n"}
    assert run("compare a b", files)[0] == 1
    status, output = run("compare a c")
    assert status == 2
    assert "nothing was paired" in output
    assert run("compare a b --only table2")[0] == 2
    assert run("compare a b/table.1.tsv")[0] == 2


def test_a_case_file_records_and_replays_a_comparison(run):
    files = {
        "study/a.py": "x = 1.5\nsecret = 1",
        "study/a.R": "x <- 1.5\nsecret <- 987654",
        "study/both.toml": 'python = "a.py"\nr = "a.R"\nonly = ["x"]',
    }
    assert run("check study --mode record", files)[0] == 0
    assert "987654" not in Path("study/recordings/both.json").read_text()
    status, output = run("check study --mode replay --html r.html", {"study/a.py": "x = 2.5"})
    assert (status, "x.value" in output, "replayed" in output) == (1, True, True), output
    status, output = run("check study --mode replay", {"study/a.R": "x <- 2.5"})
    assert status == 3
    assert "stale" in output


@pytest.mark.parametrize(
    "reading",
    [
        "scan(pipe('cat in.txt'))",
        "parallel::mclapply(paste0('in', c('.txt', '.txt')), scan, mc.cores = 2)[[1]]",
    ],
)
def test_a_replay_notices_a_file_that_another_process_read(run, reading):
    r = f"m <- {reading}; pdf('out.pdf'); plot(m); dev.off()"
    case = "python = 'a.py'\nr = 'a.R'"
    files = {"a.py": "m = 1", "a.R": r, "in.txt": "1", "out.pdf": "", "c.toml": case}
    assert run("check c.toml --mode record", files)[0] == 0
    assert run("check c.toml --mode replay", {"out.pdf": "other"})[0] == 0
    assert "in.txt, which the R code" in run("check c.toml --mode replay", {"in.txt": "2"})[1]


def test_only_what_sets_the_two_programs_apart_is_a_cause(run, counts):
    python = """import pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf
from scipy import stats
d = pd.read_csv("d.csv")
unit = stats.ttest_1samp(d.x * 10, 10)
level = stats.ttest_1samp(d.x, 0)
tied = stats.wilcoxon(d.x.round(1) + 0.35, correction=True)
theta = smf.glm("y ~ x", d, family=sm.families.NegativeBinomial(alpha=2)).fit()
normal = smf.glm("x ~ y", d).fit()
quasi = smf.poisson("y ~ x", d).fit()
line = stats.linregress(d.x.values, d.y)
scaled = smf.glm("y ~ x", d, family=sm.families.Poisson()).fit(scale="dev", use_t=True)
paired = stats.ttest_rel(d.x - 1, d.y)
paired_unit = stats.ttest_rel(60 * d.x - 60, 60 * d.y)
table = sm.stats.anova_lm(smf.ols("y ~ x", d).fit())
"""
    r = """d <- read.csv("d.csv")
unit <- t.test(d$x, mu = 1, conf.level = 0.9)
level <- t.test(d$x, conf.level = 0.9)
tied <- wilcox.test(round(d$x, 1) + 0.35)
theta <- MASS::glm.nb(y ~ x, d)
normal <- glm(x ~ y, data = d)
quasi <- glm(y ~ x, quasipoisson, d)
line <- lm(y ~ x, d)
scaled <- quasi
paired <- paired_unit <- t.test(d$x, d$y, paired = TRUE, mu = 1)
table <- anova(lm(y ~ x, d))
"""
    for name, text in {"a.py": python, "a.R": r, "d.csv": counts.to_csv(index=False)}.items():
        Path(name).write_text(text)
    reports = {x.name: x for x in compare("a.py", "a.R").reports}
    found = {k: [c.code for c in x.causes if not c.about_r] for k, x in reports.items()}
    assert {name: codes for name, codes in found.items() if codes} == {
        "unit": ["unexplained"],
        "tied": ["parameterisation"],
        "theta": ["default-option"],
        "normal": ["default-option"],
        "quasi": ["specification"],
        "scaled": ["information"],
        "paired_unit": ["unexplained"],
    }
    assert {reports[name].verdict for name in ("level", "line", "table", "paired")} == {"agree"}
    assert "conf_int" not in reports["level"].quantities
    assert "R's program itself gives" in str(reports["normal"])


def test_models_and_tests_that_were_asked_otherwise_get_their_causes(run, counts):
    python = """import pandas as pd, statsmodels.formula.api as smf
from scipy import stats
d = pd.read_csv("d.csv").eval("ill = 1 * (y > 1)")
pooled = stats.ttest_ind(d.x[d.ill == 0], d.x[d.ill == 1])
flipped = smf.logit("ill ~ x", d).fit()
tied = smf.phreg("w ~ x", d, status=d.ill).fit()
relevelled = smf.ols("x ~ C(w, Treatment(3))", d).fit()
described = d.x.describe()
"""
    r = """d <- transform(read.csv("d.csv"), ill = 1 * (y > 1))
pooled <- t.test(x ~ ill, d)
flipped <- glm(1 - ill ~ x, binomial, d)
tied <- survival::coxph(survival::Surv(w, ill) ~ x, d)
relevelled <- lm(x ~ relevel(factor(w), "3"), d)
described <- summary(d$x)
"""
    files = {"a.py": python, "a.R": r, "d.csv": counts.to_csv(index=False)}
    for name, text in files.items():
        Path(name).write_text(text)
    for mode in ("record", "replay"):
        reports = compare("a.py", "a.R", mode=mode, recording="r.json").reports
        found = {x.name: x.causes[0].code for x in reports if x.verdict != "agree"}
        assert len(reports) == 6
        assert found == {"pooled": "default-option", "flipped": "reference-level", "tied": "ties"}


@pytest.mark.parametrize(
    ("outcomes", "expected", "cause"),
    [("101111100000", 0, "r-standard-errors"), ("101010100100", 1, "boundary")],
)
def test_where_glm_stopped_is_a_cause(run, outcomes, expected, cause):
    doses = [1.8, -3.1, 1, 0.1, 1.3, 0.4, 1.8, 0, -0.5, 0.6, 0.4, -0.4]
    files = {
        "d.csv": "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(doses, outcomes, strict=True)),
        "a.py": "import statsmodels.formula.api as smf, pandas as pd\n"
        "fit = smf.logit('y ~ x', pd.read_csv('d.csv')).fit()",
        "a.R": "fit <- glm(y ~ x, binomial, read.csv('d.csv'))",
    }
    status, output = run("compare a.py a.R", files)
    assert (status, cause in output, "unexplained" in output) == (expected, True, False), output
