# EDL-Meta and its baselines, from a corpus to the paper's tables. stages/README.md maps the paper to
# these stages. A stage's first dependency is the fingerprint of its code.
stages:
  sources:  # fingerprint the code of each stage and method
    cmd: python -m emodist.stages.sources
    deps:
      - src/emodist
    outs:
      - data/sources

  check:  # refuse a bad setting before any work
    cmd: python -m emodist.stages.check
    params:
      - params.yaml:
    deps:
      - data/sources/stages/check
    outs:
      - data/params.checked

  fetch:  # the corpus's raw files
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.fetch ${item}
      params:
        - fetch
      deps:
        - data/sources/stages/fetch
        - data/params.checked
        - corpora
      outs:
        - data/${item}/raw

  normalise:  # scores to distributions, and the splits (sections 3.1 and 5.1.2)
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.normalise ${item}
      params:
        - reading
        - normalise.all_zero
        - normalise.labelled_percent.${item}
        - normalise.seeds
      deps:
        - data/sources/stages/normalise
        - data/${item}/raw
      outs:
        - data/${item}/texts.parquet
        - data/${item}/ratings.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz

  vectors:  # the word vectors that the CNN reads
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.vectors ${item}
      params:
        - vectors.${item}
        - device
      deps:
        - data/sources/stages/vectors
        - data/${item}/texts.parquet
        - vectors
      outs:
        - data/${item}/vectors.npz

  tensor:  # word co-occurrences in each sentence (section 4.2.1)
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.tensor ${item}
      params:
        - tensor
      deps:
        - data/sources/stages/tensor
        - data/${item}/texts.parquet
      outs:
        - data/${item}/tensor.npz

  decompose:  # sentence embeddings by CP decomposition (equation 1)
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.decompose ${item}
      params:
        - decompose
      deps:
        - data/sources/stages/decompose
        - data/${item}/tensor.npz
      outs:
        - data/${item}/decomposition.npz

  tasks:  # each sentence's K nearest labelled neighbours
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.tasks ${item}
      params:
        - tasks
      deps:
        - data/sources/stages/tasks
        - data/${item}/decomposition.npz
        - data/${item}/splits.npz
      outs:
        - data/${item}/tasks.npz
        - data/${item}/neighbours.npz

  meta_train:  # MAML (equations 2 and 3)
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.meta_train ${item}
      params:
        - cnn
        - meta_train
        - device
      deps:
        - data/sources/stages/meta_train
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/tasks.npz
      outs:
        - data/${item}/meta_learners.npz

  adapt:  # tune on a test sentence's neighbours, and predict (equation 4)
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.adapt ${item}
      params:
        - adapt
        - cnn
        - meta_train.inner_rate
        - device
      deps:
        - data/sources/stages/adapt
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/neighbours.npz
        - data/${item}/meta_learners.npz
      outs:
        - data/${item}/predictions/edl_meta.parquet
      metrics:
        - metrics/${item}/edl_meta.json:
            cache: false

  edl_cnn:  # the same CNN without meta-learning
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.edl_cnn ${item}
      params:
        - cnn
        - edl_cnn
        - device
      deps:
        - data/sources/stages/edl_cnn
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
      outs:
        - data/${item}/cnn_learners.npz
        - data/${item}/features/edl_cnn.npz
        - data/${item}/predictions/edl_cnn.parquet
      metrics:
        - metrics/${item}/edl_cnn.json:
            cache: false

  encode:  # the default model's sentence embeddings
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.encode ${item}
      params:
        - transfer
        - device
      deps:
        - data/sources/stages/encode
        - data/${item}/texts.parquet
      outs:
        - data/${item}/features/transfer.npz

  baseline:  # each other method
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
      - data/sources/${item.method}
      - data/${item.corpus}/texts.parquet
      - data/${item.corpus}/distributions.parquet
      - data/${item.corpus}/splits.npz
      - data/${item.corpus}/vectors.npz
      - data/${item.corpus}/features
    outs:
      - data/${item.corpus}/predictions/${item.method}.parquet
    metrics:
      - metrics/${item.corpus}/${item.method}.json:
          cache: false

  evaluate:  # Table 1
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.evaluate ${item}
      params:
        - baselines
        - paper.corpora
        - paper.baselines
      deps:
        - data/sources/stages/evaluate
        - data/${item}/ratings.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/predictions
      outs:
        - data/${item}/results/methods.parquet
        - data/${item}/results/emotions.parquet

  curve:  # Figure 3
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
      - data/sources/stages/curve/${item.method}
      - data/${item.corpus}/texts.parquet
      - data/${item.corpus}/distributions.parquet
      - data/${item.corpus}/splits.npz
      - data/${item.corpus}/vectors.npz
      - data/${item.corpus}/decomposition.npz
      - data/${item.corpus}/features
    outs:
      - data/${item.corpus}/results/curve/${item.method}.parquet

  compare:  # means and paired differences
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.compare ${item}
      params:
        - curve.methods
        - normalise.labelled_percent.${item}
        - paper.corpora
        - paper.neighbours
      deps:
        - data/sources/stages/compare
        - data/${item}/results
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

  report:  # one HTML page
    foreach: ${corpora}
    do:
      cmd: python -m emodist.stages.report ${item}
      deps:
        - data/sources/stages/report
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/decomposition.npz
        - data/${item}/predictions/edl_meta.parquet
        - metrics/${item}/comparisons.csv
        - metrics/${item}/emotions.csv
        - metrics/${item}/label_curve.csv
      outs:
        - data/${item}/report.html
