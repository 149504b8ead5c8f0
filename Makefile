PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo check benchmarks

demo: $(VENV)/.installed
	$(BIN)/litegauge bench sample:dscnn

check: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

# MODELS is a folder of public models; docs/figures.md lists them.
benchmarks: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q src
	set -e; for script in benchmarks/[a-z]*.py; do $(BIN)/python $$script $(MODELS); done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@ $(VENV)/.installed
