PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/base
	@mkdir -p demo
	$(BIN)/wrapind induce fixtures/shop/labels.jsonl fixtures/shop/pages -o demo/shop.yaml
	$(BIN)/wrapind extract demo/shop.yaml fixtures/shop/pages -o demo/shop.csv
	$(BIN)/wrapind extract demo/shop.yaml fixtures/shop/pages -o demo/shop.db
	$(BIN)/wrapind extract demo/shop.yaml fixtures/shop/pages --format table

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# With too old a Python, pip spends minutes on old releases of the dependencies, and then blames one of them.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11, 5))' || \
		{ echo "wrapind needs Python 3.11.5 or later. Name one, as in: make demo PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev,parquet,pdf,cluster]'
	@touch $@
