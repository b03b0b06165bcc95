# A stage's deps are its input artifacts, then exactly the source files that it imports.
# tests/test_pipeline_definition.py says which are missing or spare.
stages:
  check:
    cmd: python -m stages.check
    params:
      - params.yaml:
    deps:
      - src/emodist/__init__.py
      - src/emodist/errors.py
      - src/emodist/settings.py
      - stages/__init__.py
      - stages/check.py
      - stages/common.py
    outs:
      - data/params.checked

  fetch:
    foreach: ${corpora}
    do:
      cmd: python -m stages.fetch ${item}
      params:
        - fetch
      deps:
        - data/params.checked
        - src/emodist/corpus/model_labelled_sample.csv
        - src/emodist/__init__.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/download.py
        - src/emodist/corpus/sample.py
        - src/emodist/corpus/semeval.py
        - src/emodist/errors.py
        - stages/__init__.py
        - stages/common.py
        - stages/fetch.py
      outs:
        - data/${item}/raw

  normalise:
    foreach: ${corpora}
    do:
      cmd: python -m stages.normalise ${item}
      params:
        - normalise.all_zero
        - normalise.labelled_percent.${item}
        - normalise.seeds
      deps:
        - data/${item}/raw
        - src/emodist/__init__.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/download.py
        - src/emodist/corpus/sample.py
        - src/emodist/corpus/scores.py
        - src/emodist/corpus/semeval.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/splits.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/normalise.py
      outs:
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz

  vectors:
    foreach: ${corpora}
    do:
      cmd: python -m stages.vectors ${item}
      params:
        - vectors.${item}
      deps:
        - data/${item}/texts.parquet
        - vectors
        - src/emodist/__init__.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/download.py
        - src/emodist/corpus/semeval.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/splits.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/sources.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vector_files.py
        - src/emodist/text/vectors.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/vectors.py
      outs:
        - data/${item}/vectors.npz

  tensor:
    foreach: ${corpora}
    do:
      cmd: python -m stages.tensor ${item}
      params:
        - tensor
      deps:
        - data/${item}/texts.parquet
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/tensor.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/tensor.py
      outs:
        - data/${item}/tensor.npz

  decompose:
    foreach: ${corpora}
    do:
      cmd: python -m stages.decompose ${item}
      params:
        - decompose
      deps:
        - data/${item}/tensor.npz
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/cp.py
        - src/emodist/meta/tensor.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vectors.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/decompose.py
      outs:
        - data/${item}/decomposition.npz

  tasks:
    foreach: ${corpora}
    do:
      cmd: python -m stages.tasks ${item}
      params:
        - tasks
      deps:
        - data/${item}/decomposition.npz
        - data/${item}/splits.npz
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/seeds.py
        - src/emodist/meta/tasks.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/tasks.py
      outs:
        - data/${item}/tasks.npz
        - data/${item}/neighbours.npz

  meta_train:
    foreach: ${corpora}
    do:
      cmd: python -m stages.meta_train ${item}
      params:
        - cnn
        - meta_train
        - device
      deps:
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/tasks.npz
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/cnn.py
        - src/emodist/meta/convolved.py
        - src/emodist/meta/forms.py
        - src/emodist/meta/gram.py
        - src/emodist/meta/maml.py
        - src/emodist/meta/seeds.py
        - src/emodist/meta/sentences.py
        - src/emodist/meta/tasks.py
        - src/emodist/meta/training.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/meta_train.py
      outs:
        - data/${item}/meta_learners.npz

  adapt:
    foreach: ${corpora}
    do:
      cmd: python -m stages.adapt ${item}
      params:
        - adapt
        - cnn
        - meta_train.inner_rate
        - device
      deps:
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/neighbours.npz
        - data/${item}/meta_learners.npz
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/adaptation.py
        - src/emodist/meta/cnn.py
        - src/emodist/meta/forms.py
        - src/emodist/meta/gram.py
        - src/emodist/meta/seeds.py
        - src/emodist/meta/sentences.py
        - src/emodist/meta/sgd.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
        - stages/__init__.py
        - stages/adapt.py
        - stages/artifacts.py
        - stages/common.py
      outs:
        - data/${item}/predictions/edl_meta.parquet

  edl_cnn:
    foreach: ${corpora}
    do:
      cmd: python -m stages.edl_cnn ${item}
      params:
        - cnn
        - edl_cnn
        - device
      deps:
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - src/emodist/__init__.py
        - src/emodist/baselines/__init__.py
        - src/emodist/baselines/edl_cnn.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/scores.py
        - src/emodist/errors.py
        - src/emodist/estimator.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/cnn.py
        - src/emodist/meta/forms.py
        - src/emodist/meta/gram.py
        - src/emodist/meta/seeds.py
        - src/emodist/meta/sentences.py
        - src/emodist/meta/sgd.py
        - src/emodist/settings.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/sources.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vector_files.py
        - src/emodist/text/vectors.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/edl_cnn.py
        - stages/fitting.py
      outs:
        - data/${item}/predictions/edl_cnn.parquet

  baseline:
    matrix:
      corpus: ${corpora}
      method: ${baselines}
    cmd: python -m stages.baseline ${item.corpus} ${item.method}
    deps:
      - data/${item.corpus}/texts.parquet
      - data/${item.corpus}/distributions.parquet
      - data/${item.corpus}/splits.npz
      - src/emodist/baselines/__init__.py
      - src/emodist/baselines/${item.method}.py
      - src/emodist/__init__.py
      - src/emodist/corpus/__init__.py
      - src/emodist/corpus/scores.py
      - src/emodist/errors.py
      - src/emodist/estimator.py
      - src/emodist/evaluation/__init__.py
      - src/emodist/evaluation/metrics.py
      - src/emodist/evaluation/splits.py
      - src/emodist/settings.py
      - stages/__init__.py
      - stages/artifacts.py
      - stages/baseline.py
      - stages/common.py
      - stages/fitting.py
    outs:
      - data/${item.corpus}/predictions/${item.method}.parquet

  evaluate:
    foreach: ${corpora}
    do:
      cmd: python -m stages.evaluate ${item}
      params:
        - baselines
      deps:
        - data/${item}/distributions.parquet
        - data/${item}/predictions
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/splits.py
        - stages/__init__.py
        - stages/artifacts.py
        - stages/common.py
        - stages/evaluate.py
      metrics:
        - metrics/${item}:
            cache: false
