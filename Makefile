PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo setup check lint test schema interface benchmarks

demo: $(VENV)/.installed
	$(BIN)/litegauge bench sample:dscnn

# Every test starts Python, so compiling once pays where bytecode is not written by default.
setup: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q src

check: lint test

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: setup
	$(BIN)/pytest -q -n auto --dist worksteal

schema: setup
	$(BIN)/python docs/schema.py

interface: setup
	$(BIN)/python tests/released/interface.py

# MODELS is a folder of public models; docs/figures.md lists them.
benchmarks: setup
	set -e; for script in benchmarks/[a-z]*.py; do $(BIN)/python $$script $(MODELS); done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@ $(VENV)/.installed
