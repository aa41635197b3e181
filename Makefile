# Each target sets up .venv by itself. To choose the interpreter: make test PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint docs bench dev pins

demo: .venv/.runtime
	@$(BIN)/python examples/demo.py

test: dev
	$(BIN)/python -m pytest -n 2

lint: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: dev
	$(BIN)/python -m tests.support.reference

bench: dev
	$(BIN)/python -m benchmarks

dev: .venv/.dev

# Brings the pins in line with pyproject.toml and requirements-dev.in. UPGRADE=--upgrade moves them.
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
pins: dev
	$(COMPILE) $(UPGRADE) pyproject.toml -o requirements.txt
	$(COMPILE) $(UPGRADE) requirements-dev.in -c requirements.txt -o requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or newer. Name one: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) -r requirements.txt -e .
	@touch $@

# Compiling the SDKs that the tests read would take longer than installing them.
.venv/.dev: requirements-dev.txt .venv/.runtime
	$(INSTALL) --no-compile -r requirements-dev.txt
	@touch $@
