PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-quick test-lowest lint lock

# Where Python may not write bytecode, every command would compile all that it imports.
install: .venv/installed
	$(BIN)/python -m compileall -q bot classifiers

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/reprobot demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# Offline. The fake GitHub is checked against GitHub's description only if that is cached.
test-quick: install
	npm_config_offline=true $(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow and not index"

# All the tests, with the oldest release of each dependency that pyproject.toml allows.
test-lowest: install
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --editable ".[dev]"
	$(BIN)/uv pip install --quiet --python .venv-lowest --upgrade --resolution lowest-direct \
	  --compile-bytecode --only-binary :all: --requirement pyproject.toml --extra embeddings --extra model
	.venv-lowest/bin/pytest --numprocesses 2 --dist worksteal $(TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry .

lock: install
	{ echo "# Compiled from pyproject.toml by 'make lock'."; \
	  echo "# TensorFlow is not here: it is installed for each report, inside the sandbox."; \
	  $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header pyproject.toml; \
	} > requirements.new
	mv requirements.new requirements.txt
