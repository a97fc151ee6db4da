PYTHON ?= python3
VENV := .venv

.PHONY: demo test browser sweep benchmarks

demo: $(VENV)/rparity-installed
	$(VENV)/bin/rparity check builtin:demo --html demo-report.html

test: $(VENV)/bin/tox
	$(VENV)/bin/tox

browser sweep benchmarks: $(VENV)/bin/tox
	$(VENV)/bin/tox -e $@

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/rparity-installed: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable .
	touch $@

$(VENV)/bin/tox: | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet tox tox-uv
