PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda; true))

ARCHIVE ?= samples/archive
# An index belongs to one archive, so each archive gets its own.
INDEX ?= build/index-$$(printf %s "$$ARCHIVE" | cksum | cut -d ' ' -f 1)
export ARCHIVE

.PHONY: demo test lint minio programs axe model

demo: $(VENV)/installed
	$(BIN)/scriptid index "$$ARCHIVE" "$(INDEX)" || test $$? = 3
	$(BIN)/scriptid query "$(INDEX)" $(if $(filter samples/archive,$(ARCHIVE)),--script devanagari,--level document)

# One file checks real library files that may not be redistributed, and is for those who have them.
WITHOUT_REAL_FILES := $(if $(wildcard ../shared/formats),,--ignore tests/archive/test_samples.py)
# The tests start hundreds of processes. Where Python may not save bytecode, each would compile anew.
test: lint minio programs axe
	$(BIN)/python -m compileall -q scriptid tests
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(WITHOUT_REAL_FILES)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Trains the shipped model from nothing, into $(WORK)/model. docs/training.md explains the folders.
WORK ?= build/training
model: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable ".[rebuild]"
	$(BIN)/python -m scriptid.training.rebuild "$(WORK)" $(MODEL_OPTIONS) \
		$(if $(REAL_LINES),--lines "$(REAL_LINES)") \
		$(if $(REAL_PAGES),--layout "$(REAL_PAGES)") \
		$(if $(REAL_HANDS),--hands "$(REAL_HANDS)")

# Without MinIO the S3 tests skip, except in CI, where they fail.
minio:
	@test -x .tools/bin/minio \
	|| { test -n "$(CONDA)" && "$(CONDA)" create -y -q -p "$(CURDIR)/.tools" --override-channels -c conda-forge minio-server; } \
	|| echo "MinIO was not installed: that takes micromamba, mamba or conda."

# The tests that need one of these skip without it, except in CI, where they fail.
# Debian's npm is left out where there is another, since it would replace that one's Node.js.
PROGRAMS := chromium-headless-shell djvulibre-bin git openssl poppler-utils tesseract-ocr-all \
	$(if $(shell command -v npm),,npm)
programs:
	@dpkg -s $(PROGRAMS) >/dev/null 2>&1 \
	|| { test "$$(id -u)" = 0 && apt-get update -qq \
		&& DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $(PROGRAMS) >/dev/null; } \
	|| echo "Some tests will skip. On Debian: sudo apt install $(PROGRAMS)"

# The accessibility checker, for the web page's tests.
axe: programs | $(BIN)/python
	@test -d $(VENV)/node_modules/axe-core \
	|| npm install --silent --no-save --no-audit --no-fund --prefix $(VENV) axe-core@4 \
	|| echo "axe-core was not installed: that takes npm."

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/installed
