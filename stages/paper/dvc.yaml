# The slow stages. `dvc repro` runs them because the main pipeline's stages need their outputs,
# so they run only for a corpus that is in both `corpora` and `paper.corpora`.
vars:
  - ../../params.yaml
stages:
  features:  # sentence vectors that need no labels
    matrix:
      corpus: ${paper.corpora}
      name: ${paper.features}
    wdir: ../..
    cmd: python -m emodist.stages.paper.features ${item.corpus} ${item.name}
    params:
      - paper.features.${item.name}
      - device
    deps:
      - data/sources/stages/paper/features
      - data/${item.corpus}/texts.parquet
    outs:
      - data/${item.corpus}/features/${item.name}.npz

  baseline:  # the rest of Table 1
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

  neighbours:  # Table 3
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
      - data/sources/stages/paper/neighbours
      - data/${item.corpus}/texts.parquet
      - data/${item.corpus}/distributions.parquet
      - data/${item.corpus}/splits.npz
      - data/${item.corpus}/vectors.npz
      - data/${item.corpus}/decomposition.npz
      - data/${item.corpus}/features
    outs:
      - data/${item.corpus}/results/neighbours/${item.kind}.parquet

  ablation:  # Table 4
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
        - data/sources/stages/paper/ablation
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/neighbours.npz
        - data/${item}/cnn_learners.npz
        - data/${item}/meta_learners.npz
      outs:
        - data/${item}/results/ablation.parquet

  order:  # the other order of meta-gradient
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
        - data/sources/stages/paper/order
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/decomposition.npz
      outs:
        - data/${item}/results/order.parquet

  grid:  # the search over K and R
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
        - data/sources/stages/paper/grid
        - data/${item}/texts.parquet
        - data/${item}/distributions.parquet
        - data/${item}/splits.npz
        - data/${item}/vectors.npz
        - data/${item}/decomposition.npz
      outs:
        - data/${item}/results/grid.parquet
