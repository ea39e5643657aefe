PYTHON ?= python3
NEWEST_PYTHON ?= 3.15
UV := .tools/bin/uv
BIN := .venv/bin

# Container images often set this. Each of the tests' hundreds of processes would then compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test pytest versions versions-lowest versions-newest lint format

install: .venv/.installed

demo: install
	$(BIN)/evalsite demo $(if $(PORT),--port $(PORT))

test: install
	$(MAKE) --no-print-directory --jobs 2 lint pytest

# The tests already keep every core busy.
pytest: export OPENBLAS_NUM_THREADS = 1
pytest: export OMP_NUM_THREADS = 1
pytest: install
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(PYTEST_ARGS)

versions: versions-lowest versions-newest

# The package alone goes into a new environment, whose commands the tests then run.
versions-lowest: INTERPRETER = 3.11
versions-lowest: RESOLUTION = lowest-direct
versions-newest: INTERPRETER = $(NEWEST_PYTHON)
versions-newest: RESOLUTION = highest
versions-lowest versions-newest: install
	$(UV) venv --quiet --clear --no-project --python $(INTERPRETER) .versions/$@
	$(UV) pip install --quiet --python .versions/$@ --resolution $(RESOLUTION) --editable .
	EVALSITE_TEST_PYTHON=.versions/$@/bin/python $(BIN)/pytest tests/versions/main_job.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

format: install
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

.venv/.installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --compile-bytecode --python $(PYTHON)
	touch $@

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.14.0
