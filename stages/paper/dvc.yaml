# The slow stages. `dvc repro` runs them because the main pipeline's stages need their outputs,
# so they run only for a corpus that is in both `corpora` and `paper.corpora`.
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
      - src/emodist/__init__.py
      - src/emodist/batches.py
      - src/emodist/errors.py
      - src/emodist/evaluation/__init__.py
      - src/emodist/evaluation/metrics.py
      - src/emodist/evaluation/scores.py
      - src/emodist/evaluation/splits.py
      - src/emodist/hardware.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/artifacts.py
      - src/emodist/stages/common.py
      - src/emodist/stages/paper/__init__.py
      - src/emodist/stages/paper/features.py
      - src/emodist/text/__init__.py
      - src/emodist/text/doc2vec.py
      - src/emodist/text/encoder.py
      - src/emodist/text/features.py
      - src/emodist/text/pieces.py
      - src/emodist/text/tokens.py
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
      - src/emodist/__init__.py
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
      - src/emodist/stages/fitting.py
      - src/emodist/stages/meta_estimators.py
      - src/emodist/stages/paper/__init__.py
      - src/emodist/stages/paper/neighbours.py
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
        - src/emodist/stages/paper/__init__.py
        - src/emodist/stages/paper/ablation.py
        - src/emodist/stages/spread.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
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
        - src/emodist/__init__.py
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
        - src/emodist/stages/fitting.py
        - src/emodist/stages/meta_estimators.py
        - src/emodist/stages/paper/__init__.py
        - src/emodist/stages/paper/order.py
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
        - src/emodist/__init__.py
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
        - src/emodist/stages/fitting.py
        - src/emodist/stages/meta_estimators.py
        - src/emodist/stages/paper/__init__.py
        - src/emodist/stages/paper/grid.py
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
        - data/${item}/results/grid.parquet
