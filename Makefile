PYTHON ?= python3
BIN := .venv/bin
# One environment: the package alone for `demo` and `play`, and its development tools on top.
PLAYABLE := .venv/.playable
INSTALLED := .venv/.installed
PAGE_TOOLS := node_modules/.installed
DEMO_RUN := runs/demo-$(shell date +%Y%m%d-%H%M%S)
PYTEST := pytest -q -n 2 --dist loadfile

.PHONY: demo play test test-quick test-statistical test-lowest test-bounds lint docs site pictures
.PHONY: dist bench voices

$(PLAYABLE): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e .
	touch $@

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@ $(PLAYABLE)

# Only the checks of the page need Node.
$(PAGE_TOOLS): package-lock.json
	npm ci --no-audit --no-fund
	touch $@

demo: $(PLAYABLE)
	$(BIN)/kyuuri train kyuuri --minutes 1 --out $(DEMO_RUN)
	$(BIN)/kyuuri evaluate kyuuri $(DEMO_RUN)

play: $(PLAYABLE)
	$(BIN)/kyuuri play

test: $(INSTALLED) $(PAGE_TOOLS)
	$(BIN)/$(PYTEST) -m "not statistical"

test-quick: $(INSTALLED)
	$(BIN)/$(PYTEST) -m "not slow and not statistical"

# Run it before a release, and after a change to the trainer.
test-statistical: $(INSTALLED)
	$(BIN)/$(PYTEST) -m statistical

# Each bound in setup.cfg as an exact version, in an environment of its own.
.venv-lowest/.installed: setup.cfg
	$(PYTHON) -m venv .venv-lowest
	sed -nE 's/^ +([a-z0-9-]+)(\[.*\])?>=([0-9.]+).*/\1==\3/p' setup.cfg > .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install -c .venv-lowest/lowest.txt -e ".[dev]"
	touch $@

test-lowest: .venv-lowest/.installed $(PAGE_TOOLS)
	.venv-lowest/bin/$(PYTEST) -m "not statistical"

# Compiled code checks no index. The flag only acts on a cold cache, so it gets one of its own.
# The checks are the same at a lower level of optimization, which compiles sooner.
test-bounds: $(INSTALLED)
	NUMBA_BOUNDSCHECK=1 NUMBA_OPT=1 NUMBA_LOOP_VECTORIZE=0 NUMBA_CACHE_DIR=.bounds_cache \
		$(BIN)/pytest -q -p no:cacheprovider \
		tests/games/*/ tests/games/test_batch.py tests/games/test_hidden_information.py

lint: $(INSTALLED) $(PAGE_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .typing && ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache
	cd .typing && ../$(BIN)/lint-imports --no-cache ../pyproject.toml
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc

# Rewrites the generated tables in docs/ and the recorded playthroughs.
docs: $(INSTALLED)
	KYUURI_REWRITE=1 $(BIN)/pytest -q -k "generated or playthrough"

site: $(INSTALLED)
	$(BIN)/mkdocs build
	@echo "Open build/site/index.html"

pictures: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python tools/build_pictures.py
	PYTHONPATH=tests $(BIN)/python tools/build_page_picture.py
	$(BIN)/python tools/build_animations.py

dist: $(INSTALLED)
	$(BIN)/python -m build

include examples/examples.mk

# The peers get an environment of their own.
.venv-peers/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -r benchmarks/peers.txt
	touch $@

bench: $(INSTALLED) .venv-peers/.installed
	$(BIN)/python benchmarks/compare.py .venv-peers/bin/python

# Open JTalk takes 330 MB, so it gets an environment of its own.
.venv-voices/.installed: tools/voices.txt
	$(PYTHON) -m venv .venv-voices
	.venv-voices/bin/pip install -c constraints.txt -r tools/voices.txt
	touch $@

voices: .venv-voices/.installed
	PYTHONPATH=. .venv-voices/bin/python tools/build_voices.py
