PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PACKAGES := shkobba_env:shkobba_env shkobba_agents:agents shkobba_eval:eval \
            shkobba_train:train shkobba_app:app

.PHONY: quickstart test test-fast lint types bench

quickstart: $(VENV)/.installed
	$(BIN)/shkobba train quickstart

test: lint types
	$(BIN)/pytest -n 2

test-fast: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 -m "not slow"

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy can't follow the folder mapping of pyproject.toml, so it gets the folders by their import names.
types: $(VENV)/.installed-dev
	@mkdir -p build/names
	@for p in $(PACKAGES); do ln -sfn ../../$${p#*:} build/names/$${p%:*}; done
	cd build/names && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml \
		$(foreach p,$(PACKAGES),-p $(firstword $(subst :, ,$(p))))

bench: $(VENV)/.installed-dev
	$(BIN)/shkobba bench

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev,bench]"
	@touch $@ $(VENV)/.installed
