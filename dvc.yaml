# A stage's deps are its input artifacts, then exactly the source files that it imports.
# `make deps` rewrites those lists. stages/paper/dvc.yaml has the slow stages.
stages:
  check:
    cmd: python -m emodist.stages.check
    params:
      - params.yaml:
    deps:
      - src/emodist/__init__.py
      - src/emodist/baselines/__init__.py
      - src/emodist/errors.py
      - src/emodist/settings.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/check.py
      - src/emodist/stages/common.py
    outs:
      - data/params.checked

  sources:
    cmd: python -m emodist.stages.sources
    deps:
      - src/emodist
      - src/emodist/__init__.py
      - src/emodist/baselines/__init__.py
      - src/emodist/errors.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/common.py
      - src/emodist/stages/imports.py
      - src/emodist/stages/sources.py
    outs:
      - data/sources

  fetch:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.fetch ${item}
      params:
        - fetch
      deps:
        - data/params.checked
        - corpora
        - src/emodist/corpus/model_labelled_sample.csv
        - src/emodist/__init__.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/download.py
        - src/emodist/corpus/sample.py
        - src/emodist/corpus/semeval.py
        - src/emodist/errors.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/stages/fetch.py
      outs:
        - data/${item}/raw

  normalise:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.normalise ${item}
      params:
        - reading
        - normalise.all_zero
        - normalise.labelled_percent.${item}
        - normalise.seeds
      deps:
        - data/${item}/raw
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/columns.py
        - src/emodist/corpus/delimited.py
        - src/emodist/corpus/download.py
        - src/emodist/corpus/emotion_words.py
        - src/emodist/corpus/header.py
        - src/emodist/corpus/lines.py
        - src/emodist/corpus/ratings.py
        - src/emodist/corpus/reading.py
        - src/emodist/corpus/repeats.py
        - src/emodist/corpus/sample.py
        - src/emodist/corpus/scores.py
        - src/emodist/corpus/semeval.py
        - src/emodist/corpus/tables.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/normalise.py
      outs:
        - data/${item}/texts.parquet
        - data/${item}/ratings.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz

  vectors:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.vectors ${item}
      params:
        - vectors.${item}
      deps:
        - data/${item}/texts.parquet
        - vectors
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/download.py
        - src/emodist/corpus/semeval.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/hardware.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/vectors.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/encoder_vectors.py
        - src/emodist/text/pieces.py
        - src/emodist/text/sources.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vector_files.py
        - src/emodist/text/vectors.py
      outs:
        - data/${item}/vectors.npz

  tensor:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.tensor ${item}
      params:
        - tensor
      deps:
        - data/${item}/texts.parquet
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/tensor.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/tensor.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
      outs:
        - data/${item}/tensor.npz

  decompose:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.decompose ${item}
      params:
        - decompose
      deps:
        - data/${item}/tensor.npz
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/cp.py
        - src/emodist/meta/tensor.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/decompose.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vectors.py
      outs:
        - data/${item}/decomposition.npz

  tasks:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.tasks ${item}
      params:
        - tasks
      deps:
        - data/${item}/decomposition.npz
        - data/${item}/splits.npz
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/seeds.py
        - src/emodist/meta/tasks.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/tasks.py
      outs:
        - data/${item}/tasks.npz
        - data/${item}/neighbours.npz

  meta_train:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.meta_train ${item}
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
        - src/emodist/cluster.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/hardware.py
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
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/meta_train.py
        - src/emodist/stages/spread.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
      outs:
        - data/${item}/meta_learners.npz

  adapt:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.adapt ${item}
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
        - src/emodist/cluster.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/hardware.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/adaptation.py
        - src/emodist/meta/cnn.py
        - src/emodist/meta/forms.py
        - src/emodist/meta/gram.py
        - src/emodist/meta/seeds.py
        - src/emodist/meta/sentences.py
        - src/emodist/meta/sgd.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/adapt.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/spread.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
      outs:
        - data/${item}/predictions/edl_meta.parquet
      metrics:
        - metrics/${item}/edl_meta.json:
            cache: false

  edl_cnn:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.edl_cnn ${item}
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
        - src/emodist/batches.py
        - src/emodist/cluster.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/scores.py
        - src/emodist/errors.py
        - src/emodist/estimator.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/hardware.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/cnn.py
        - src/emodist/meta/forms.py
        - src/emodist/meta/gram.py
        - src/emodist/meta/seeds.py
        - src/emodist/meta/sentences.py
        - src/emodist/meta/sgd.py
        - src/emodist/settings.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/edl_cnn.py
        - src/emodist/stages/spread.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/encoder_vectors.py
        - src/emodist/text/pieces.py
        - src/emodist/text/sources.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vector_files.py
        - src/emodist/text/vectors.py
      outs:
        - data/${item}/cnn_learners.npz
        - data/${item}/features/edl_cnn.npz
        - data/${item}/predictions/edl_cnn.parquet
      metrics:
        - metrics/${item}/edl_cnn.json:
            cache: false

  encode:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.encode ${item}
      params:
        - transfer
        - device
      deps:
        - data/${item}/texts.parquet
        - src/emodist/transfer/priors
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/files.py
        - src/emodist/hardware.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/encode.py
        - src/emodist/storage.py
        - src/emodist/text/__init__.py
        - src/emodist/text/bert_graph.py
        - src/emodist/text/encoder.py
        - src/emodist/text/hub.py
        - src/emodist/text/language.py
        - src/emodist/text/pieces.py
        - src/emodist/text/quantised.py
        - src/emodist/text/static.py
        - src/emodist/transfer/__init__.py
        - src/emodist/transfer/backbone.py
        - src/emodist/transfer/emotions.py
        - src/emodist/transfer/prior.py
      outs:
        - data/${item}/features/transfer.npz

  baseline:
    matrix:
      corpus: ${corpora}
      method: ${baselines}
    cmd: python -m emodist.stages.baseline ${item.corpus} ${item.method}
    params:
      - transfer
      - cnn
      - edl_cnn
      - device
    deps:
      - data/${item.corpus}/texts.parquet
      - data/${item.corpus}/distributions.parquet
      - data/${item.corpus}/splits.npz
      - data/${item.corpus}/vectors.npz
      - data/${item.corpus}/features
      - data/sources/${item.method}
      - src/emodist/__init__.py
      - src/emodist/baselines/__init__.py
      - src/emodist/baselines/edl_cnn.py
      - src/emodist/batches.py
      - src/emodist/cluster.py
      - src/emodist/corpus/__init__.py
      - src/emodist/corpus/scores.py
      - src/emodist/errors.py
      - src/emodist/estimator.py
      - src/emodist/evaluation/__init__.py
      - src/emodist/evaluation/metrics.py
      - src/emodist/evaluation/scores.py
      - src/emodist/evaluation/splits.py
      - src/emodist/hardware.py
      - src/emodist/meta/__init__.py
      - src/emodist/meta/cnn.py
      - src/emodist/meta/forms.py
      - src/emodist/meta/gram.py
      - src/emodist/meta/seeds.py
      - src/emodist/meta/sentences.py
      - src/emodist/meta/sgd.py
      - src/emodist/settings.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/artifacts.py
      - src/emodist/stages/baseline.py
      - src/emodist/stages/common.py
      - src/emodist/stages/estimators.py
      - src/emodist/stages/fitting.py
      - src/emodist/stages/spread.py
      - src/emodist/text/__init__.py
      - src/emodist/text/doc2vec.py
      - src/emodist/text/encoder.py
      - src/emodist/text/encoder_vectors.py
      - src/emodist/text/features.py
      - src/emodist/text/pieces.py
      - src/emodist/text/sources.py
      - src/emodist/text/tokens.py
      - src/emodist/text/vector_files.py
      - src/emodist/text/vectors.py
    outs:
      - data/${item.corpus}/predictions/${item.method}.parquet
    metrics:
      - metrics/${item.corpus}/${item.method}.json:
          cache: false

  evaluate:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.evaluate ${item}
      params:
        - baselines
        - paper.corpora
        - paper.baselines
      deps:
        - data/${item}/ratings.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/predictions
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/report/__init__.py
        - src/emodist/report/summaries.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/evaluate.py
      outs:
        - data/${item}/results/methods.parquet
        - data/${item}/results/emotions.parquet

  curve:
    matrix:
      corpus: ${corpora}
      method: ${curve.methods}
    cmd: python -m emodist.stages.curve ${item.corpus} ${item.method}
    params:
      - transfer
      - curve.percents.${item.corpus}
      - edl_cnn
      - tasks
      - cnn
      - meta_train
      - adapt
      - device
    deps:
      - data/${item.corpus}/texts.parquet
      - data/${item.corpus}/distributions.parquet
      - data/${item.corpus}/splits.npz
      - data/${item.corpus}/vectors.npz
      - data/${item.corpus}/decomposition.npz
      - data/${item.corpus}/features
      - data/sources/${item.method}
      - src/emodist/__init__.py
      - src/emodist/baselines/__init__.py
      - src/emodist/baselines/edl_cnn.py
      - src/emodist/batches.py
      - src/emodist/cluster.py
      - src/emodist/corpus/__init__.py
      - src/emodist/corpus/scores.py
      - src/emodist/errors.py
      - src/emodist/estimator.py
      - src/emodist/evaluation/__init__.py
      - src/emodist/evaluation/metrics.py
      - src/emodist/evaluation/scores.py
      - src/emodist/evaluation/splits.py
      - src/emodist/files.py
      - src/emodist/hardware.py
      - src/emodist/meta/__init__.py
      - src/emodist/meta/adaptation.py
      - src/emodist/meta/cnn.py
      - src/emodist/meta/convolved.py
      - src/emodist/meta/cp.py
      - src/emodist/meta/embeddings.py
      - src/emodist/meta/forms.py
      - src/emodist/meta/gram.py
      - src/emodist/meta/maml.py
      - src/emodist/meta/model.py
      - src/emodist/meta/seeds.py
      - src/emodist/meta/sentences.py
      - src/emodist/meta/sgd.py
      - src/emodist/meta/tasks.py
      - src/emodist/meta/tensor.py
      - src/emodist/meta/training.py
      - src/emodist/settings.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/artifacts.py
      - src/emodist/stages/common.py
      - src/emodist/stages/curve.py
      - src/emodist/stages/estimators.py
      - src/emodist/stages/fitting.py
      - src/emodist/stages/meta_estimators.py
      - src/emodist/stages/spread.py
      - src/emodist/storage.py
      - src/emodist/text/__init__.py
      - src/emodist/text/doc2vec.py
      - src/emodist/text/encoder.py
      - src/emodist/text/encoder_vectors.py
      - src/emodist/text/features.py
      - src/emodist/text/pieces.py
      - src/emodist/text/sources.py
      - src/emodist/text/tokens.py
      - src/emodist/text/vector_files.py
      - src/emodist/text/vectors.py
    outs:
      - data/${item.corpus}/results/curve/${item.method}.parquet

  compare:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.compare ${item}
      params:
        - curve.methods
        - normalise.labelled_percent.${item}
        - paper.corpora
        - paper.neighbours
      deps:
        - data/${item}/results
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/paired.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/report/__init__.py
        - src/emodist/report/comparisons.py
        - src/emodist/report/summaries.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/compare.py
      outs:
        - metrics/${item}/comparisons.csv:
            cache: false
        - metrics/${item}/emotions.csv:
            cache: false
      plots:
        - metrics/${item}/label_curve.csv:
            cache: false
            template: stages/label_curve.json
            title: Label curve, ${item}
            x: label_percent
            y: kl

  report:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.report ${item}
      deps:
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/decomposition.npz
        - data/${item}/predictions/edl_meta.parquet
        - metrics/${item}/comparisons.csv
        - metrics/${item}/emotions.csv
        - metrics/${item}/label_curve.csv
        - src/emodist/report/page.html
        - src/emodist/report/parts.html
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/scores.py
        - src/emodist/evaluation/splits.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/cp.py
        - src/emodist/meta/tensor.py
        - src/emodist/report/__init__.py
        - src/emodist/report/examples.py
        - src/emodist/report/names.py
        - src/emodist/report/page.py
        - src/emodist/report/plots.py
        - src/emodist/report/published.py
        - src/emodist/report/tables.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/artifacts.py
        - src/emodist/stages/common.py
        - src/emodist/stages/report.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vectors.py
      outs:
        - data/${item}/report.html
