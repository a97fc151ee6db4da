from rparity.harness.capturing.source import statement_at


def test_a_statement_is_shown_whole_and_a_loop_by_its_header():
    code = "# Fit.\nfor y in names(\n  d):\n\n    fit = ols(\n        y, d\n    ).fit()\n"
    lines = code.splitlines(keepends=True)
    assert statement_at(lines, 7) == "fit = ols(\n    y, d\n).fit()"
    assert statement_at(lines, 2) == "for y in names(\n  d):"


def test_code_that_has_no_file_has_no_text():
    assert statement_at([], 3) == ""
