PYTHON ?= python3
BIN := .venv/bin
COMPILED := CMakeLists.txt $(shell find native proto -type f)

.PHONY: install demo test lint sanitize installs

install: .venv/built

.venv/tools: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group build --group test --group lint
	touch $@

.venv/built: .venv/tools $(COMPILED)
	$(BIN)/python -m pip install --quiet --no-build-isolation --editable ".[neural,syntax,valkey]"
	$(BIN)/python -m compileall -q plait combiner engines confusion mtcore
	touch $@

demo: install
	$(BIN)/plait translate --from en --to es --explain "The baker does not like green hats."

test: install
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint

sanitize: install
	tests/sanitize.sh

installs: install
	$(BIN)/python -m pip install --quiet --group wheels
	tests/install.sh
