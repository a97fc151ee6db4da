"""Options take the spellings that R's manuals allow, and no others."""

import pytest

from rparity.harness import check, load_data
from rparity.harness.catalogue import find_method
from rparity.methods import InputError, chisq, ttest


@pytest.mark.parametrize(
    ("method", "given", "standard"),
    [
        ("efa", {"fm": "mle", "use": "complete.obs"}, {"fm": "ml", "use": "complete"}),
        ("kmeans", {"centers": 2, "algorithm": "Ll"}, {"centers": 2, "algorithm": "Lloyd"}),
        ("ks", {"distribution": "pgamma"}, {"distribution": "gamma"}),
        (
            "anova",
            {"formula": "y ~ g", "white.adjust": True},
            {"formula": "y ~ g", "white_adjust": "hc3"},
        ),
        ("pca", {"use": "p"}, {"use": "pairwise"}),
        ("cor", {"method": "k", "alternative": "l"}, {"method": "kendall", "alternative": "less"}),
    ],
)
def test_other_spellings_become_the_standard_ones(method, given, standard):
    assert find_method(method).check_options(given) == standard


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("p_adjust", {"p": "p", "method": "ho"}),
        ("cor", {"method": ""}),
        ("efa", {"fm": "min"}),
        ("loocv", {"formula": "y ~ x", "link": "log"}),
    ],
)
def test_a_beginning_is_refused_where_it_is_ambiguous_or_r_takes_none(method, options):
    with pytest.raises(InputError, match="must be one of"):
        find_method(method).check_options(options)


def test_a_native_method_and_a_library_both_get_the_standard_spelling():
    sleep, options = load_data("r:datasets::sleep"), {"formula": "extra ~ group"}
    report = check("ttest", sleep, python="scipy", alternative="l", var_equal=True, **options)
    assert report.verdict == "agree"
    native = ttest(sleep, alternative="l", var_equal=True, **options)
    assert native.p == pytest.approx(report.quantities["p"].r)


def test_an_option_that_stays_out_is_refused_with_the_way_round():
    with pytest.raises(InputError, match=r"lacks R's option 'simulate_p_value'.*fisher"):
        chisq([5, 9], simulate_p_value=True)
