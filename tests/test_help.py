"""``help()`` is enough to call any public function, and says nothing that is not so."""

import dataclasses
import doctest
import inspect
import pydoc
import re
import warnings

import pytest

import rparity
from rparity import cases, harness, methods, reference
from rparity.documentation import OF_RESULT, entries, sections
from rparity.harness.reading.settings import Settings

OF_R = ("RCall", "evaluate", "install", "load_dataset", "repair", "run", "status")
NAMED = {
    f"{module.__name__}.{name}": (module, name)
    for module in (harness, methods, reference, rparity)
    for name in (OF_R if module is reference else module.__all__)
    if not (module is rparity and name in (*harness.__all__, "harness", "methods", "reference"))
}
FUNCTIONS = [title for title, (_, name) in NAMED.items() if name.islower()]
CLASSES = [title for title in NAMED if title not in FUNCTIONS and "methods" not in title]
PLAIN_RESULTS = ("evaluate", "find_cases", "load_data", "load_dataset")


def public_names(cls):
    """The names that an instance offers for completion."""
    blank = object.__new__(cls)
    vars(blank).update(dict.fromkeys(each.name for each in dataclasses.fields(cls)))
    return {name for name in dir(blank) if not name.startswith("_")}


@pytest.mark.parametrize("title", FUNCTIONS)
def test_help_describes_exactly_the_parameters_and_the_results_attributes(title):
    function = getattr(*NAMED[title])
    signature = inspect.signature(function, eval_str=False)
    assert list(entries(function, "Args")) == list(signature.parameters)
    if signature.return_annotation in (None, "None") or function.__name__ in PLAIN_RESULTS:
        assert ("Returns" in sections(function)) == (function.__name__ in PLAIN_RESULTS)
        return
    name = re.findall(r"\w+", inspect.formatannotation(signature.return_annotation))
    scope = inspect.unwrap(function).__globals__
    result = scope[[each for each in name if inspect.isclass(scope.get(each))][-1]]
    assert set(entries(function, OF_RESULT)) == public_names(result)


@pytest.mark.parametrize("title", CLASSES)
def test_help_describes_exactly_a_classs_attributes(title):
    cls = getattr(*NAMED[title])
    assert set(entries(cls, "Attributes")) == public_names(cls)


@pytest.mark.parametrize("title", ["rparity", "rparity.reference.RCall", *FUNCTIONS])
def test_the_example_runs_as_pasted(title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (getattr(*NAMED[title]) if title in NAMED else rparity).__doc__
    example = doctest.DocTestParser().get_doctest(text, {}, title, None, None)
    assert any(title.rpartition(".")[2] in each.source for each in example.examples)
    said = []
    with warnings.catch_warnings():
        # Whether a short run of a sampler converges depends on the processor.
        action = "ignore" if "chains" in entries(text, "Args") else "error"
        warnings.simplefilter(action, methods.StatisticalWarning)
        doctest.DocTestRunner(verbose=False).run(example, out=said.append)
    assert not said, "".join(said)


def test_the_help_of_load_data_lists_its_settings_and_the_simulated_data():
    text = inspect.getdoc(rparity.load_data)
    listed = re.findall(r"^    (\w+)  ", text, re.MULTILINE)
    assert listed == [each.name for each in dataclasses.fields(Settings)]
    assert [name for name in cases.dataset_names() if f"``{name}``" not in text] == []


def test_help_on_the_package_shows_its_functions():
    shown = pydoc.render_doc(rparity, renderer=pydoc.plaintext).partition("FUNCTIONS")[2]
    assert re.findall(r"^    ([a-z]\w+)\(", shown, re.MULTILINE) == [
        "check",
        "compare",
        "load_data",
        "verify",
        "watch",
    ]
