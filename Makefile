PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet $(PIP_OPTIONS) --editable
# Tests start many interpreters, which would each compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs quick test test-oldest terms lint benchmark fairness

demo: $(VENV)/.installed
	$(BIN)/nbexact demo demo

# The rules that are pure, less the few files of those folders that run a course.
PURE := answers book exercise kinds marking submission/test_scores.py \
	$(addprefix reports/test_,disclosure.py maths.py pictures.py statistics.py)
NOT_PURE := exercise/test_a_third_language.py kinds/test_a_new_kind.py \
	$(addprefix marking/test_,fairness.py terms.py workers.py)
quick: $(VENV)/.installed-test
	$(BIN)/python -m pytest --quiet --numprocesses=auto --maxprocesses=4 --dist=loadfile \
		$(addprefix tests/,$(PURE)) $(addprefix --ignore=tests/,$(NOT_PURE))

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup --no-loadscope-reorder

# The same tests, with each dependency at the lower bound that pyproject.toml gives it.
test-oldest:
	@mkdir -p $(VENV)-oldest
	sed -n 's/.*"\([a-z][a-z0-9-]*\)\(\[.*\]\)\{0,1\}>=\([0-9.]*\).*/\1==\3/p' pyproject.toml \
		| grep -v hatchling > $(VENV)-oldest/constraints.txt
	$(MAKE) test VENV=$(VENV)-oldest PIP_OPTIONS="--constraint $(VENV)-oldest/constraints.txt"

# Many more of the random terms than the tests run.
TERMS ?= 300
terms: $(VENV)/.installed-test
	NBEXACT_TERMS=$(TERMS) $(BIN)/python -m pytest --numprocesses=auto tests/grading/test_random_terms.py -k this_process

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry autograder exercises solutions

# The manual, in build/manual. GENERATE=--check fails on a stale reference page, instead of rewriting it.
docs: $(VENV)/.installed-docs
	$(BIN)/python docs/generate.py $(GENERATE)
	$(BIN)/zensical build --clean --strict

benchmark: $(VENV)/.installed-test
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/desk.py
	$(BIN)/python benchmarks/practice.py
	$(BIN)/python benchmarks/hall.py

fairness: $(VENV)/.installed
	$(BIN)/python benchmarks/fairness.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "nbexact needs Python 3.11 or later: set PYTHON=")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing nbexact into $(VENV)"
	@$(INSTALL) .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	@echo "Installing nbexact and its $* tools into $(VENV)"
	@$(INSTALL) '.[$*]'
	@touch $@
