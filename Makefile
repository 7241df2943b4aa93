PYTHON ?= python3
BIN := .venv/bin

.PHONY: reports test lint bench

reports: .venv/.installed
	$(BIN)/python -m ssnkit run params --jobs 2 --skip-missing-data

test: .venv/.installed-test
	$(BIN)/python -m pytest -n 2

lint: .venv/.installed-lint
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy ssnkit

bench: .venv/.installed-test
	$(BIN)/python tests/benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[lab]"
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
