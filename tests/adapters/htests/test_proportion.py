import pytest
from scipy import stats
from statsmodels.stats import proportion as sm

from rparity.harness import check
from rparity.methods import InputError


def test_calls_agree(agreeing):
    def analysis():
        test = stats.binomtest(10, 20, 0.3)
        test.proportion_ci(0.9, "wilsoncc")
        sm.binom_test(3, 20, 0.4, "smaller")
        sm.proportions_ztest(30, 80, 0.5)
        sm.proportions_ztest(30, 80, 0.45, "larger", prop_var=0.45)
        sm.proportions_ztest([30, 45], [80, 85])
        sm.proportions_chisquare([30, 45, 20], 80)
        sm.proportion_confint(1, 20)
        for method in ("beta", "wilson", "agresti_coull", "jeffreys", "binom_test"):
            sm.proportion_confint(19, 60, method=method)

    agreeing(analysis, 13)


def test_a_difference_other_than_zero_is_unchecked(outcome):
    assert "no difference but 0" in outcome(lambda: sm.proportions_ztest([30, 45], 80, 0.1))


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("Wald's", {"conf_int": list(sm.proportion_confint(59, 189))}),
        ("inverts", {"conf_int": list(sm.proportion_confint(59, 189, method="binom_test"))}),
        ("sample's proportion", {"p": sm.proportions_ztest(59, 189, 0.4)[1]}),
        ("exact binomial", {"p": sm.binom_test(59, 189, 0.4)}),
        ("No known", {"p": sm.binom_test(59, 130, 0.4)}),
    ],
)
def test_a_mistake_is_caught(births, caught, words, values):
    caught(words, "proportion", births, values, x="low", p=0.4)


def test_a_column_that_is_not_of_successes_is_refused(births):
    with pytest.raises(InputError, match="'race' is 2, but must be"):
        check("proportion", births, x="race")
