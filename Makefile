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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev,parquet,cluster]'
	@touch $@
