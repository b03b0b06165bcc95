PYTHON ?= python3
# DVC's stages call `python`, which must be the environment's.
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALL := .venv/bin/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test

run: .venv/.for-run
	.venv/bin/dvc repro evaluate@sample
	@.venv/bin/dvc metrics show metrics/sample
	@echo "The sample is model-labelled: a demonstration, not evidence."
	@echo "Predictions are in data/sample/predictions/."

test: .venv/.for-test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/.for-run: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) --editable .
	touch $@

.venv/.for-test: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) --editable '.[dev,benchmarks]'
	touch $@ .venv/.for-run
