PYTHON ?= python3
BIN := .venv/bin
# pip leaves the compiling to COMPILE, which keeps its work in build/ and so redoes only what has changed.
INSTALL := WRAPIND_BUILD=plain $(BIN)/python -m pip install --quiet
COMPILE := $(BIN)/python setup.py --quiet build_ext --inplace

.PHONY: demo test lint

demo: .venv/base
	$(COMPILE)
	@mkdir -p demo
	$(BIN)/wrapind induce fixtures/shop/labels.jsonl fixtures/shop/pages -o demo/shop.yaml
	$(BIN)/wrapind extract demo/shop.yaml fixtures/shop/pages -o demo/shop.csv
	$(BIN)/wrapind extract demo/shop.yaml fixtures/shop/pages -o demo/shop.db
	$(BIN)/wrapind extract demo/shop.yaml fixtures/shop/pages --format table

test: .venv/dev
	$(COMPILE)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# With too old a Python, pip spends minutes on old releases of the dependencies, and then blames one of them.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "wrapind needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(INSTALL) 'cython>=3.1' 'setuptools>=77' --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[dev,parquet,pdf,cluster]'
	@touch $@
