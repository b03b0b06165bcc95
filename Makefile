PYTHON ?= python3
# DVC's stages call `python`, which must be the environment's.
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALL := .venv/bin/python -m pip install --quiet --constraint constraints.txt
# The install keeps a copy of the last three, for `emodist init`.
INSTALLED := pyproject.toml constraints.txt dvc.yaml params.yaml stages/paper/dvc.yaml

.PHONY: run test deps docs priors

run: .venv/.for-run
	.venv/bin/dvc repro report@sample
	@.venv/bin/dvc metrics show | grep -E '^(Path|metrics/sample/)'
	@echo "The sample is model-labelled: a demonstration, not evidence."
	@echo "The report is data/sample/report.html"

test: .venv/.for-test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses 2 --dist loadfile

# The lists of source files in each dvc.yaml.
deps: .venv/.for-run
	PYTHONPATH=. .venv/bin/python tests/imports.py

# The tables and the figure that the docs take from metrics/.
docs: .venv/.for-run
	.venv/bin/python -m docs.generate

priors: .venv/.for-run
	.venv/bin/dvc repro stages/prior/dvc.yaml
	cp data/prior/shipped/*.safetensors src/emodist/transfer/priors/

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/.for-run: $(INSTALLED) | .venv/bin/python
	$(INSTALL) --editable .
	touch $@

.venv/.for-test: $(INSTALLED) | .venv/bin/python
	$(INSTALL) --editable '.[dev,benchmarks]'
	touch $@ .venv/.for-run
