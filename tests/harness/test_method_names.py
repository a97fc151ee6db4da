"""Finding a method by its name."""

import pytest

from rparity.harness.catalogue import FAMILIES, find_method
from rparity.methods import InputError


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("hurdel", "hurdle"),
        ("glm.nb", "negbin"),
        ("t.test", "ttest"),
        ("mann-whitney", "wilcox"),
        ("cox", "coxph"),
        ("negative_binomial", "negbin"),
        ("principal components analysis", "pca"),
    ],
)
def test_an_unknown_method_is_offered_what_it_means(given, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        find_method(given)


def test_a_word_is_matched_by_meaning_and_not_by_its_letters():
    with pytest.raises(InputError, match=r"Did you mean 'lm") as error:
        find_method("linear")
    assert "mcnemar" not in str(error.value)


def test_a_name_that_means_nothing_is_offered_nothing():
    with pytest.raises(InputError, match=r"'banana'\. `rparity list`"):
        find_method("banana")


def test_the_list_has_the_families_titles_and_only_native_methods_as_native(rparity):
    output = rparity("list").output
    assert f"Methods: {FAMILIES['htests']}" in output
    native = output.partition("\n  native ")[2].partition("\n  lifelines")[0]
    assert "hurdle" in native
    assert "fisher" not in native
