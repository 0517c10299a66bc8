# Needs only Python 3.11 or newer. Everything is installed into .venv.
PYTHON ?= python3
EXTRAS ?=
BIN := .venv/bin
comma := ,
INSTALLED := .venv/installed$(if $(EXTRAS),-$(subst $(comma),-,$(EXTRAS)))

# Without compiled modules, every command takes ten seconds to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test check install lock

demo: $(INSTALLED)
	@$(BIN)/hesabu demo

test: $(INSTALLED)-dev
	$(BIN)/pytest -q -n auto --dist loadfile

check: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate --output-file requirements.lock

INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.lock --editable '.$(if $(EXTRAS),[$(EXTRAS)])'

$(INSTALLED): pyproject.toml requirements.lock | $(BIN)/uv
	@echo "Installing Hesabu into .venv ..."
	@$(INSTALL)
	@touch $@

$(INSTALLED)-dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --group dev
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hesabu needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
