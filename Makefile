PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PACKAGES := shkobba_env:shkobba_env shkobba_agents:agents shkobba_eval:eval \
            shkobba_train:train shkobba_app:app benchmarks:benchmarks
# Without npm, the tests of the exported JavaScript skip.
NODE_MODULES := $(if $(shell command -v npm),node_modules/.package-lock.json)
REQUIRE_VERSION := import sys; sys.version_info >= (3, 11) or sys.exit("Shkobba needs Python 3.11 \
    or later, and $(PYTHON) is " + sys.version.split()[0] + ". Name another: make PYTHON=python3.12")

.PHONY: test-browsers test-native test-windows test-arm quickstart web test test-fast lint types bench

quickstart: $(VENV)/.installed
	$(BIN)/shkobba train quickstart

web: build/bot/policy.onnx
	node examples/web/serve.mjs build/bot

test: lint types $(NODE_MODULES)
	$(BIN)/pytest -n 2 --dist worksteal

test-fast: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 -m "not slow"

# Needs Debian's firefox-esr, webkit2gtk-driver and xvfb, and geckodriver.
test-browsers: $(VENV)/.installed-dev $(NODE_MODULES)
	BROWSERS="firefox webkit" xvfb-run -a $(BIN)/pytest tests/web -k test_in_a_browser

test-native: $(VENV)/.installed-dev
	$(MAKE) -C examples/native
	$(BIN)/pytest tests/javascript/check_native.py

# Each script in tests/platforms says what it needs, and makes a `python` of that platform.
# VERSION=3.14 chooses another Python for Windows.
test-windows: same-games-windows
	build/windows$(VERSION)/python -m pytest -q -p no:cacheprovider --noconftest tests/platforms/check_windows.py
	PATH="build/windows$(VERSION)/powershell/bin:$$PATH" $(BIN)/pytest -q tests/platforms/check_powershell.py

test-arm: same-games-arm

same-games-%: BED = build/$*$(VERSION)
same-games-%: $(VENV)/.installed-dev
	PYTHON=$(BIN)/python bash tests/platforms/$*.sh $(BED)
	$(BIN)/python tests/platforms/play_games.py $(BED)/games/here
	$(BED)/python tests/platforms/play_games.py $(BED)/games/there
	diff --recursive --brief --report-identical-files $(BED)/games/here $(BED)/games/there

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy can't follow the folder mapping of pyproject.toml, so it gets the folders by their import names.
types: $(VENV)/.installed-dev
	@mkdir -p build/names
	@for p in $(PACKAGES); do ln -sfn ../../$${p#*:} build/names/$${p%:*}; done
	cd build/names && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml \
		$(foreach p,$(PACKAGES),-p $(firstword $(subst :, ,$(p))))

bench: $(VENV)/.installed-dev $(NODE_MODULES)
	@PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

build/bot/policy.onnx: $(shell find agents/trained js -type f) agents/loading/levels.py \
                       | $(VENV)/.installed
	$(BIN)/shkobba export hard --out $(@D)

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

$(BIN)/python:
	@$(PYTHON) -c '$(REQUIRE_VERSION)'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(BIN)/python; exit 1; }

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev,bench]"
	@touch $@ $(VENV)/.installed
