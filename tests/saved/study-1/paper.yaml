vars:
  - ../../params.yaml
stages:
  features:
    matrix:
      corpus: ${paper.corpora}
      name: ${paper.features}
    wdir: ../..
    cmd: python -m emodist.stages.paper.features ${item.corpus} ${item.name}
    params:
      - paper.features.${item.name}
    deps:
      - data/${item.corpus}/texts.parquet
      - data/sources/emodist
    outs:
      - data/${item.corpus}/features/${item.name}.npz
  baseline:
    matrix:
      corpus: ${paper.corpora}
      method: ${paper.baselines}
    wdir: ../..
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
  neighbours:
    matrix:
      corpus: ${paper.corpora}
      kind: ${paper.neighbours}
    wdir: ../..
    cmd: python -m emodist.stages.paper.neighbours ${item.corpus} ${item.kind}
    params:
      - tensor
      - decompose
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
      - data/sources/emodist
    outs:
      - data/${item.corpus}/results/neighbours/${item.kind}.parquet
  ablation:
    foreach: ${paper.corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.paper.ablation ${item}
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
        - data/${item}/cnn_learners.npz
        - data/${item}/meta_learners.npz
        - data/sources/emodist
      outs:
        - data/${item}/results/ablation.parquet
  order:
    foreach: ${paper.corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.paper.order ${item}
      params:
        - tasks
        - cnn
        - meta_train
        - adapt
        - device
      deps:
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/decomposition.npz
        - data/sources/emodist
      outs:
        - data/${item}/results/order.parquet
  grid:
    foreach: ${paper.corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.paper.grid ${item}
      params:
        - paper.grid
        - tensor
        - decompose
        - tasks
        - cnn
        - meta_train
        - adapt
        - device
      deps:
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/decomposition.npz
        - data/sources/emodist
      outs:
        - data/${item}/results/grid.parquet
