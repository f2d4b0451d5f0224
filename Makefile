# The student's commands, which are also a handout's Makefile. UNIT=name picks another unit.
include student.mk

BIN = .venv/bin
.PHONY: setup demo check bench accuracy

setup: ## install gplab and nbgrader into .venv, for instructors
	@$(RUN) setup course

demo: ## an instructor's week on a synthetic class
	@$(RUN) demo

check: ## the project's own tests, linter and type checker
	@$(RUN) setup dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --dist loadfile

bench: ## time gplab against stock nbgrader; ROWS="grade test" picks rows
	@$(RUN) setup dev
	$(BIN)/python -m benchmarks $(ROWS)

accuracy: ## grade the labelled answers in benchmarks/answers
	@$(RUN) setup dev
	$(BIN)/python -m benchmarks.accuracy
