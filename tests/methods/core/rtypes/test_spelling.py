import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity.methods.core.rtypes.spelling import collation_key, number_label, quote_name
from rparity.reference import evaluate

LETTERS = (
    "".join(map(chr, range(32, 127)))
    + "áàâäãåçéèêëíîïñóôöõøúüýÿßæœčšžłćńőğşıÁÄÅÇÉÑÖØÜŁİ£€°±≤≥§«»\u2013\u2019абвгдеёжийяБЁЯβγδΔ中文"  # noqa: RUF001
)


def in_r(code, texts):
    data = pd.DataFrame({"text": pd.Categorical(texts, texts)})
    return evaluate(f"function(data) {{ x <- as.character(data$text); {code} }}", data)


def assert_sorted_as_in_r(texts):
    order = in_r('icuSetCollate(locale = "en_US"); list(order = order(x))', texts)["order"]
    assert sorted(texts, key=collation_key) == [texts[int(place) - 1] for place in order]


def test_lower_case_comes_just_before_upper_case():
    texts = ["B", "b", "A", "a", "10", "9", "é", "f", "_x", "a b", "ab"]
    assert ",".join(sorted(texts, key=collation_key)) == "_x,10,9,a,A,a b,ab,b,B,é,f"


def test_single_characters_sort_as_in_r():
    assert_sorted_as_in_r(list(LETTERS))


def test_many_similar_words_sort_as_in_r():
    rng = np.random.default_rng(1)
    letters = list("aAáÁäæeEéèsSßoøöO -_.1<")
    words = {"".join(rng.choice(letters, rng.integers(1, 5))) for _ in range(3000)}
    assert_sorted_as_in_r(sorted(words))


@given(st.lists(st.text(LETTERS, min_size=1, max_size=4), min_size=2, max_size=40, unique=True))
def test_any_words_sort_as_in_r(texts):
    assert_sorted_as_in_r(texts)


def test_numbers_are_written_as_in_r():
    rng = np.random.default_rng(2)
    rounded = [round(rng.normal(), d) * 10.0**e for d in (0, 1, 3, 6) for e in range(-9, 15)]
    values = [*rounded, 0.1 + 0.2, 1 / 3, 1e5, 123456.0, 1e-4, 1e15, 1e-300, np.inf, -np.inf, -0.0]
    code = "function(data) list(text = paste(as.character(data$x), collapse = ' '))"
    expected = evaluate(code, pd.DataFrame({"x": values}))["text"].split()
    assert [number_label(value) for value in values] == expected


@pytest.mark.parametrize(
    "names",
    [
        ["age", "a.b_c", ".x", "âge", "年齢", "T"],
        ["a b", "1x", "_x", ".1", "if", "m²", "a`b", "a\\b"],
    ],
)
def test_names_are_quoted_as_in_r(names):
    code = (
        'list(text = paste(sapply(lapply(x, as.name), deparse, backtick = TRUE), collapse = "|"))'
    )
    assert "|".join(map(quote_name, names)) == in_r(code, names)["text"]
