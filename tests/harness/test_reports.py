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
from markdown_it import MarkdownIt
from statsmodels.duration.hazard_regression import PHReg

from rparity.harness import check, write_report
from rparity.methods import poisson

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


@pytest.fixture
def reports(counts):
    """One case that agrees, one that differs and one that fails."""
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
            "Some checks could not be run",
            "rparity.methods.hurdle(data=data, formula='y ~ x + g')",
            "pscl::hurdle(",
            f"{reports[0].quantities['coef'].r['count_x']:.9g}",
            "Reason: numeric Hessian",
            "Cause: default-option",
            "Not checked",
            "Rows dropped. 4, 51.",
            "control, Drug, placebo",
            "live",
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
    shown = f"{worst.r:.4g}" if suffix == ".xml" else f"{worst.r:.9g}"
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
    assert re.search(r"in R 4\.\d\.\d \(.*pscl .*All \d+ quantities agreed, to at least \d", agrees)
    assert "set the tolerance ourselves for se" in agrees
    assert "differed in 2 quantities" in differs
    assert "not compared" in differs
    assert fails == "No analysis could be compared with R."


def test_every_report_says_where_a_formula_stood_for_r(counts, written):
    report = check("count_scores", counts, model={"method": "poisson", "formula": "y ~ x"})
    formulas = report.named_by_source("formula")
    assert formulas
    assert set(report.to_frame().query("r_source == 'formula'").quantity) == set(formulas)
    assert f"by rparity's formula in R: {formulas[0]}" in str(report)
    assert all("our formula" in written([report], suffix) for suffix in (".md", ".html"))
    sentence = report.methods_sentence
    assert "a formula of rparity's" in sentence
    assert "rparity's own implementation" in sentence
    assert "pscl" in report.r.packages
    assert "pscl" not in sentence


def test_a_fits_report_shows_what_r_was_asked_and_does_not_blame_convergence(counts, written):
    data = counts.assign(t=counts.y + 1, e=1)
    report = check(PHReg.from_formula("t ~ x", data, status="e").fit())
    sentence = report.methods_sentence
    assert "library's defaults and definitions; its plain call gives other figures" in sentence
    assert "convergence" not in sentence
    assert "own implementation" not in sentence
    assert report.r.asked in written([report], ".md")


def test_a_report_shows_the_severity(reports, written):
    assert f"Severity: {reports[1].severity}" in written(reports, ".html")


_MEASURE = """<script>addEventListener("load", () => {
  const page = document.querySelector("iframe").contentDocument;
  document.title = JSON.stringify({
    width: page.documentElement.clientWidth, content: page.documentElement.scrollWidth,
    pictures: [...page.images].map(each => each.naturalWidth),
    bars: [...page.querySelectorAll(".track b")].map(each => each.offsetWidth)});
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
    assert seen["bars"][0] > 3 * seen["bars"][1] > 0


@pytest.mark.browser
def test_the_page_prints_on_a_few_sheets(reports, tmp_path):
    write_report(reports, tmp_path / "report.html")
    pdf = tmp_path / "report.pdf"
    chromium(tmp_path / "profile", f"--print-to-pdf={pdf}", (tmp_path / "report.html").as_uri())
    assert 2 <= len(re.findall(rb"/Type\s*/Page\b", pdf.read_bytes())) <= 10
