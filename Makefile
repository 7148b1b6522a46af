PYTHON ?= python3
BIN := .venv/bin
AG_UI := .venv/ag-ui/node_modules
# In CI, installing compiles nothing, so Python must keep what it compiles on import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test lint reference

setup: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(if $(CI),--no-compile) --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/hardwon demo

# One test reads a turn with the official AG-UI client.
$(AG_UI): | setup
	npm install --silent --no-package-lock --ignore-scripts --prefix $(@D) @ag-ui/client@1

# The tests keep every core busy, so the further threads of numeric libraries would only spin.
test: setup $(if $(shell command -v npm),$(AG_UI))
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: setup
	$(BIN)/python tests/surface.py
