PYTHON ?= python$(shell cat .python-version)
# DVC's stages call `python`, which must be the environment's.
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALL := .venv/bin/python -m pip install --quiet --no-compile --constraint constraints.txt
# On every core, where pip would use one. Like pip, it passes over a file that does not compile.
COMPILE := -.venv/bin/python -W ignore -m compileall -qq -j0 -x /tests/ .venv/lib
# The install keeps a copy of the last three, for `emodist init`.
INSTALLED := pyproject.toml constraints.txt dvc.yaml params.yaml stages/paper/dvc.yaml

.PHONY: run test test-lowest stale docs pictures priors

run: .venv/.for-run
	.venv/bin/python -m emodist.stages.repro report@sample
	@.venv/bin/dvc metrics show | grep -E '^(Path|metrics/sample/)'
	@echo "The sample is model-labelled: a demonstration, not evidence."
	@echo "The report is data/sample/report.html"

test: .venv/.for-test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= .venv/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
	@command -v chromium >/dev/null || echo "The rating pages were NOT tested: there is no chromium on PATH. Install it, and run this again."

# The quick tests, with each dependency at the lowest allowed version that has a wheel.
test-lowest: .venv/.for-test
	.venv/bin/uv pip compile pyproject.toml --extra dask --resolution lowest-direct --quiet -o .venv/lowest.txt --upgrade \
		--no-python-downloads --only-binary :all: --no-binary antlr4-python3-runtime
	$(PYTHON) -m venv .venv/lowest
	.venv/lowest/bin/python -m pip install --quiet --constraint .venv/lowest.txt --editable '.[dask,dev]' python-ldl
	PATH="$(CURDIR)/.venv/lowest/bin:$$PATH" OMP_NUM_THREADS=1 python -m pytest -m "not network" --numprocesses 2 --dist loadfile \
		-k "not committed_metrics"  # another Matplotlib draws that figure a little differently

# The stages whose committed lock is not that of this code and these settings.
stale: .venv/.for-run
	@.venv/bin/python -m emodist.stages.stale

# The tables and the figure that the docs take from metrics/ and benchmarks/results/.
docs: .venv/.for-run
	.venv/bin/python -m docs.generate

# The README's plot and screenshot.
pictures: .venv/.for-test
	.venv/bin/python -m docs.pictures

priors: .venv/.for-run
	.venv/bin/dvc repro stages/prior/dvc.yaml
	cp data/prior/shipped/*.safetensors src/emodist/transfer/priors/

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/.for-run: $(INSTALLED) | .venv/bin/python
	$(INSTALL) --editable .
	$(COMPILE)
	touch $@

.venv/.for-test: $(INSTALLED) | .venv/bin/python
	$(INSTALL) --editable '.[dask,dev,benchmarks]'
	$(COMPILE)
	touch $@ .venv/.for-run
