# Without make: `uv run tokviz` serves the app, and `uv run --group dev pytest` tests it.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# uv is installed into the environment itself, so Python and make are all that a machine needs.
UV := $(BIN)/python -m uv

.PHONY: run test sweep firefox lint bench screenshots petrov agreement corpora lock

run: $(VENV)/.app
	$(BIN)/tokviz $(ARGS)

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n 3 --dist loadgroup -m "not sweep" $(ARGS)

sweep: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n 2 -m sweep $(ARGS)

firefox: $(VENV)/.dev
	TOKVIZ_BROWSER=firefox $(BIN)/python -m pytest -q tests/browser/test_firefox.py $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: $(VENV)/.dev
	$(BIN)/python -m scripts.screenshots $(ARGS)

# These three read the corpora in the folder that TOKVIZ_REFERENCE_DATA names: see docs/methods.md.
petrov: $(VENV)/.dev
	$(BIN)/python -m scripts.check_petrov $(TOKVIZ_REFERENCE_DATA)

agreement: $(VENV)/.dev
	$(BIN)/python -m scripts.compare_corpora $(TOKVIZ_REFERENCE_DATA)

corpora: $(VENV)/.dev
	$(BIN)/python -m scripts.build_unicode
	$(BIN)/python -m scripts.build_declaration
	$(BIN)/python -m scripts.build_flores $(TOKVIZ_REFERENCE_DATA)

COMPILE := $(UV) pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: $(VENV)/.uv
	$(COMPILE) -o requirements.txt
	$(COMPILE) --group dev --all-extras -c requirements.txt -o requirements-dev.txt

$(VENV)/.uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv
	touch $@

# ctok declares Python 3.12 but runs on 3.11, and pip can be told to overlook that.
CTOK = $(shell grep -o '^ctok==[^ ]*' requirements.txt)
$(VENV)/.app: $(VENV)/.uv requirements.txt pyproject.toml
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	$(BIN)/python -m pip install --quiet --no-deps --ignore-requires-python $(CTOK)
	touch $@

$(VENV)/.dev: $(VENV)/.app requirements-dev.txt package-lock.json
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements-dev.txt
	if command -v npm >/dev/null; then npm ci --silent; fi
	$(BIN)/python scripts/fetch_test_data.py
	touch $@
