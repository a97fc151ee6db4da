PYTHON ?= python3
VENV := .venv
OLDER_PROCESSORS := ,avx2,baseline

.PHONY: demo test browser sweep benchmarks

demo: $(VENV)/rparity-installed
	$(VENV)/bin/rparity check builtin:demo --html demo-report.html
	$(VENV)/bin/rparity verify cases/examples/analysis.py --html demo-verify.html

test: $(VENV)/bin/tox
	$(VENV)/bin/tox

browser benchmarks: $(VENV)/bin/tox
	$(VENV)/bin/tox -e $@

# Only x86-64 has these older instruction sets.
sweep: $(VENV)/bin/tox
	$(VENV)/bin/tox -e sweep,lifelines_sweep,lowest$(if $(filter x86_64,$(shell uname -m)),$(OLDER_PROCESSORS))

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/rparity-installed: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable .
	touch $@

$(VENV)/bin/tox: | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet tox tox-uv
