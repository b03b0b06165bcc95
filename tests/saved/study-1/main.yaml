stages:
  check:
    cmd: python -m emodist.stages.check
    params:
      - params.yaml:
    deps:
      - data/sources/emodist
    outs:
      - data/params.checked
  sources:
    cmd: python -m emodist.stages.sources
    deps: []
    outs:
      - data/sources
    always_changed: true
  fetch:
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.fetch ${item}
      params:
        - fetch
      deps:
        - data/params.checked
        - corpora
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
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
      - data/sources/emodist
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
        - data/sources/emodist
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
      - data/sources/emodist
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
        - data/sources/emodist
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
        - data/sources/emodist
      outs:
        - data/${item}/report.html
