"""The written reports: what they hold, what they leave out, and that labels stay text."""

import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from markdown_it import MarkdownIt
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.stats.proportion import proportions_ztest

import rparity
from rparity.harness import check, watch, write_report
from rparity.harness.report.sentence import methods_sentence
from rparity.methods import StatisticalWarning, logistic, poisson

HOSTILE = "<img src=x onerror=alert(1)>|**b** [l](http://e.test) &amp; ]]> \"q\" 'r' $x^$"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def written(tmp_path):
    def write(reports, suffix, **settings):
        write_report(reports, tmp_path / f"report{suffix}", **settings)
        return (tmp_path / f"report{suffix}").read_text()

    return write


@pytest.fixture(scope="module")
def made():
    return []


@pytest.fixture
def reports(counts, made):
    """One case that agrees, one that differs and one that fails. They run once."""
    made[:] = made or three_reports(counts)
    return list(made)


def three_reports(counts):
    counts.loc[[3, 50], "x"] = np.nan

    def unweighted(data, formula, weights):
        fit = poisson(formula, data)
        return {"coef": fit.coef, "fitted": fit.fitted}

    tolerance = {"se": {"rtol": 1e-3, "reason": "numeric Hessian"}}
    return [
        check("hurdle", counts, formula="y ~ x + g", name="agrees", tolerance=tolerance),
        check("poisson", counts, formula="y ~ x", weights="w", python=unweighted, name="differs"),
        check(data=counts, python={"m": 1}, r="function(data) stop('no good')", name="fails"),
    ]


def test_a_report_shows_all_that_a_reviewer_needs(reports, written):
    html, markdown = (written(reports, suffix) for suffix in (".html", ".md"))
    for text in (Page(html).text, Page(MarkdownIt("js-default").render(markdown)).text):
        for expected in (
            "Incomplete: Some figures differ between Python and R",
            "rparity.methods.hurdle(data=data, formula='y ~ x + g')",
            "pscl::hurdle(",
            f"{reports[0].quantities['coef'].r['count_x']:#.4g}",
            "Reason: numeric Hessian",
            f"Cause: {reports[1].causes[0].text}",
            "Not compared: n",
            "2 rows were left out: 4, 51.",
            "control, Drug, placebo",
            "no good",
            reports[0].data.digest,
            f"R {reports[0].r.version}",
            "rparity.harness.check('hurdle', data, tolerance={'se': {'rtol': 0.001, 'atol': 0.0, "
            "'reason': 'numeric Hessian'}}, formula='y ~ x + g')",
        ):
            assert expected in text


def test_the_page_is_self_contained_and_has_its_pictures(reports, written):
    tags = Page(written(reports, ".html")).tags
    targets = [value for _, each in tags for key, value in each.items() if key in ("src", "href")]
    assert all(target.startswith(("#", "data:image/png")) for target in targets)
    assert any(target.startswith("data:") for target in targets)
    assert not {"script", "link", "iframe"} & {tag for tag, _ in tags}


@pytest.mark.parametrize("suffix", [".html", ".md", ".xml"])
def test_row_level_values_are_left_out_unless_asked_for(reports, written, suffix):
    worst = reports[1].quantities["fitted"].worst
    shown = f"{worst.r:.4g}"
    assert shown not in written(reports[1:2], suffix)
    assert shown in written(reports[1:2], suffix, row_level=True)


def test_a_users_own_value_for_each_row_is_row_level_too(counts, written):
    report = check(data=counts, python={"x": counts.x}, r="function(data) list(x = data$x)")
    assert str(counts.x[0]) not in written([report], ".html") + report._repr_html_()


def test_labels_holding_markup_appear_as_text_in_every_format(counts, written):
    data = counts.rename(columns={"x": HOSTILE}).replace({"g": {"placebo": f"z{HOSTILE}\x1b[31m"}})
    formula = f"y ~ `{HOSTILE}` + g"
    wrong = {"coef": pd.Series({HOSTILE: 1.0})}
    reports = [
        check("poisson", data, formula=formula, name=HOSTILE),
        check("poisson", data, formula=formula, python=wrong),
    ]
    assert [report.verdict for report in reports] == ["agree", "differ"]
    markdown = MarkdownIt("js-default", {"html": True}).render(written(reports, ".md"))
    for source in (written(reports, ".html"), reports[0]._repr_html_(), markdown):
        page = Page(source)
        assert f"gz{HOSTILE}\\x1b[31m" in page.text
        assert not [
            each for _, each in page.tags if "onerror" in each or "e.test" in each.get("href", "")
        ]
    suite = ElementTree.fromstring(written(reports, ".xml"))
    assert suite.find(".//testcase").get("name") == HOSTILE
    assert json.loads(written(reports, ".json"))["cases"][0]["name"] == HOSTILE
    assert "\x1b" not in str(reports[1])


def test_json_spells_special_values_and_keeps_only_the_worst_of_many_cells(counts):
    long = np.arange(20_000) + 0.5
    long[12_345] += 1
    report = check(
        data=counts,
        python={"v": [1.5, None, np.nan, -np.inf], "m": [[1.5, 2.5]], "long": long},
        r="function(data) list(v = c(1.5, NA, NaN, -Inf), m = t(c(1.5, 2.5)), "
        "long = 0:19999 + 0.5)",
    )
    quantities = report.to_dict()["quantities"]
    assert quantities["v"]["r"] == {"1": 1.5, "2": None, "3": "NaN", "4": "-Inf"}
    assert quantities["m"]["python"] == {"1": {"1": 1.5, "2": 2.5}}
    assert (quantities["long"]["verdict"], len(quantities["long"]["r"])) == ("differ", 100)
    assert next(iter(quantities["long"]["python"].items())) == ("12346", 12346.5)


@pytest.mark.filterwarnings("error::FutureWarning")
def test_the_frame_keeps_empty_and_one_sided_quantities_apart_from_nan(counts):
    python = {"none": [], "both": 1.5, "ours": 2.5}
    report = check(
        data=counts, python=python, r="function(data) list(none = numeric(), both = 1.5)"
    )
    assert report.to_frame()[["quantity", "python", "r", "verdict"]].to_numpy().tolist() == [
        ["both", 1.5, 1.5, "agree"],
        ["ours", 2.5, None, "differ"],
    ]


def test_the_methods_sentence_owns_up_to_whatever_weakens_it(reports):
    agrees, differs, fails = (report.methods_sentence for report in reports)
    assert re.search(
        r"in R 4\.\d\.\d \(.*pscl .*All \d+ quantities compared agreed to at least \d", agrees
    )
    assert "set the tolerance ourselves for 1 quantity (standard error)" in agrees
    assert "Both quantities compared differed" in differs
    assert "did not compare" in differs
    assert fails == "No analysis could be compared with R."


def test_every_report_says_where_a_formula_stood_for_r(counts, written):
    report = check("count_scores", counts, model={"method": "poisson", "formula": "y ~ x"})
    formulas = report.named_by_source("formula")
    assert formulas
    assert set(report.to_frame().query("r_source == 'formula'").quantity) == set(formulas)
    assert f"R computed the {formulas[0]} by rparity's formula" in str(report)
    assert all("not by a package" in written([report], suffix) for suffix in (".md", ".html"))
    sentence = report.methods_sentence
    assert "a formula of rparity's" in sentence
    assert "rparity's own implementation" in sentence
    assert "pscl" in report.r.packages
    assert "pscl" not in sentence


def test_a_fits_report_shows_what_r_was_asked_and_does_not_blame_convergence(counts, written):
    data = counts.assign(t=counts.y + 1, e=1)
    report = check(PHReg.from_formula("t ~ x", data, status="e").fit())
    sentence = report.methods_sentence
    assert "library's defaults and definitions; R's own defaults would change" in sentence
    assert "R's fits were run to full convergence. " in sentence
    assert "own implementation" not in sentence
    assert report.r.asked in written([report], ".md")


def test_the_page_opens_with_what_matters_and_folds_what_agrees(reports, written):
    page = Page(written(reports, ".html"))
    cases = [each for tag, each in page.tags if each.get("class", "").startswith("case ")]
    assert [(each["class"], "open" in each) for each in cases] == [
        ("case material", True),
        ("case error", True),
        ("case agree", False),
    ]
    worst = reports[1].quantities["coef"].worst
    findings = page.text.partition("For a methods section")[0]
    assert f"Estimate of {worst.label}: {worst.python:#.4g} in Python" in findings


def test_a_model_has_one_row_for_each_term(reports, written):
    text = written(reports[:1], ".md")
    coef, se, p = (reports[0].quantities[name].r["count_x"] for name in ("coef", "se", "p"))
    row = next(line for line in text.splitlines() if line.startswith("| count_x"))
    assert row.startswith(f"| count_x | {coef:#.4g} | {coef:#.4g} | {se:#.4g} | {se:#.4g} | (")
    assert row.endswith(f") | {p:#.4g} | {p:#.4g} |")


def test_a_fit_is_shown_by_the_line_that_handed_it_over(counts):
    fit = smf.poisson("y ~ x", counts).fit(disp=0)
    report = check("poisson", counts, formula="y ~ x", python=fit)
    text = Page(report._repr_html_()).text
    assert 'report = check("poisson", counts, formula="y ~ x", python=fit)' in text
    assert "Wrapper" not in text + str(report)


def test_routine_remarks_and_unused_columns_stay_out_of_the_terminal(counts, tmp_path):
    counts.to_csv(tmp_path / "counts.csv", index=False)
    report = check("poisson", tmp_path / "counts.csv", formula="y ~ x", python="statsmodels")
    assert str(report).splitlines()[-1] == "  columns: x: number; y: whole number"
    for routine in ("Read as", "respelled", "convergence"):
        assert (routine in str(report), routine in report.render(full=True)) == (False, True)


def test_rs_default_is_shown_only_where_a_printed_figure_would_change():
    slight = check("poisson", "r:pscl::bioChemists", formula="art ~ .")
    assert "R's default" not in str(slight)
    assert "R's default: it has the right estimates" in slight.render(full=True)


def test_a_conclusion_that_rs_default_changes_is_a_finding_though_the_sides_agree():
    few, many = np.array([1.0, 5.0, 9.0]), np.linspace(-1, 1, 30)
    with watch() as found:
        stats.ttest_ind(few, many)
    assert found.ok
    assert "R's default: to match Python, R was run with var.equal" in str(found)
    findings = Page(found._repr_html_()).text.partition("For a methods section")[0]
    assert "changes side of 0.05" in findings
    assert "would change a model or a conclusion" in found.methods_sentence


def test_the_sentence_on_many_cases_counts_them_and_names_none(reports):
    sentence = methods_sentence(reports * 20)
    assert re.search(
        r"Of the 40 analyses, 20 agreed to .* 20 diff.* \(Poisson regression\)", sentence
    )
    assert "A further 20 analyses could not be compared" in sentence
    assert not any(report.name in sentence for report in reports)


def test_two_tables_are_not_called_python_and_r(counts):
    found = rparity.compare(counts, counts.copy())
    assert found.methods_sentence.startswith("We compared 1 pair of tables")
    assert "Python and R" not in Page(found._repr_html_()).text


_MEASURE = """<script>addEventListener("load", () => {
  const page = document.querySelector("iframe").contentDocument;
  document.title = JSON.stringify({
    width: page.documentElement.clientWidth, content: page.documentElement.scrollWidth,
    pictures: [...page.images].map(each => each.naturalWidth),
    bars: [...page.querySelectorAll(".track i")].map(each => each.offsetWidth)});
})</script>"""


def chromium(profile, *arguments):
    program = shutil.which("chromium")
    assert program, "This test needs Chromium on the PATH."
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", f"--user-data-dir={profile}"]
    flags += [f"--disable-{name}" for name in quiet] + ["--no-sandbox"] * (os.geteuid() == 0)
    run = subprocess.run([program, *flags, *arguments], capture_output=True, text=True, timeout=120)
    return run.stdout


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_in_a_browser_the_page_fits_the_window_and_draws_everything(reports, tmp_path, width):
    write_report(reports, tmp_path / "report.html")
    frame = f'<iframe src="report.html" width="{width}" height="30000" frameborder="0"></iframe>'
    (tmp_path / "frame.html").write_text(_MEASURE + frame)
    url = (tmp_path / "frame.html").as_uri()
    dom = chromium(tmp_path / "profile", "--allow-file-access-from-files", "--dump-dom", url)
    seen = json.loads(re.search("<title>(.*)</title>", dom)[1])
    assert seen["content"] == seen["width"] == width
    assert seen["pictures"]
    assert all(seen["pictures"])
    assert seen["bars"][0] > 20


@pytest.mark.browser
def test_the_page_prints_on_a_few_sheets(reports, tmp_path):
    write_report(reports, tmp_path / "report.html")
    pdf = tmp_path / "report.pdf"
    chromium(tmp_path / "profile", f"--print-to-pdf={pdf}", (tmp_path / "report.html").as_uri())
    assert 2 <= len(re.findall(rb"/Type\s*/Page\b", pdf.read_bytes())) <= 10


def test_stacked_defaults_quote_only_what_rs_plain_call_gives():
    with watch() as found:
        proportions_ztest(59, 189, 0.4)
    (report,) = found.reports
    quoted = re.findall(r"it gives (\S+) for z", " ".join(each.text for each in report.causes))
    assert list(map(float, quoted)) == pytest.approx([report.quantities["z"].r_default] * 2, 1e-3)


def test_an_inconclusive_row_shows_the_term_that_is_open(counts):
    data = counts.assign(ill=1 * (counts.y > 1), sure=1 * (counts.y > 6))
    with pytest.warns(StatisticalWarning, match="separation"):
        fit = logistic("ill ~ x + sure", data)
    assert re.search(r"se +sure .* inconclusive", str(check(fit)))
