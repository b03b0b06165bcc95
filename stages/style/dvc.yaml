# A plain `dvc repro` leaves this pipeline alone. Its figures are outputs and not metrics, so that
# `dvc metrics show` keeps to the paper's table.
stages:
  corpus:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style fetch_corpus ${key}
      params:
        - stages/style/params.yaml:
            - urls
            - corpora.${key}
      deps:
        - data/sources/stages/style/fetch_corpus
        - corpora
      outs:
        - data/style/${key}/rows.parquet

  train:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style train_default ${key}
      params:
        - stages/style/params.yaml:
            - default
      deps:
        - data/sources/stages/style/train_default
        - data/style/${key}/rows.parquet
      outs:
        - data/style/${key}/default

  evaluate:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style evaluate_default ${key}
      params:
        - stages/style/params.yaml:
            - evaluate
      deps:
        - data/sources/stages/style/evaluate_default
        - data/style/${key}/rows.parquet
        - data/style/${key}/default
      outs:
        - data/style/${key}/rewrites.parquet
        - data/style/${key}/codes.npz
        - data/style/${key}/history.parquet
        - metrics/style/${key}.json:
            cache: false

  vectors:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style look_up_vectors ${key}
      params:
        - stages/style/params.yaml:
            - vectors
      deps:
        - data/sources/stages/style/look_up_vectors
        - data/style/${key}/rows.parquet
        - vectors
      outs:
        - data/style/${key}/vectors.npz

  train_gru:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style train_gru ${key}
      params:
        - stages/style/params.yaml:
            - gru.setting
            - gru.steps.${key}
            - settings.${gru.setting}
      deps:
        - data/sources/stages/style/train_gru
        - data/style/${key}/rows.parquet
        - data/style/${key}/vectors.npz
      outs:
        - data/style/${key}/gru

  evaluate_gru:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style evaluate_gru ${key}
      params:
        - stages/style/params.yaml:
            - evaluate
            - gru.strength.${key}
      deps:
        - data/sources/stages/style/evaluate_gru
        - data/style/${key}/rows.parquet
        - data/style/${key}/gru
      outs:
        - data/style/${key}/rewrites_gru.parquet
        - data/style/${key}/codes_gru.npz
        - data/style/${key}/history_gru.parquet
        - metrics/style/${key}_gru.json:
            cache: false

  report:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style write_report ${key}
      deps:
        - data/sources/stages/style/write_report
        - data/style/${key}/rows.parquet
        - data/style/${key}/rewrites.parquet
        - data/style/${key}/codes.npz
        - data/style/${key}/history.parquet
        - data/style/${key}/rewrites_gru.parquet
        - data/style/${key}/codes_gru.npz
        - data/style/${key}/history_gru.parquet
        - metrics/style/${key}.json
        - metrics/style/${key}_gru.json
      outs:
        - data/style/${key}/report.html

  ablate:
    foreach: ${ablations}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.style train_ablation ${key}
      params:
        - stages/style/params.yaml:
            - settings.${item.setting}
            - ablations.${key}
      deps:
        - data/sources/stages/style/train_ablation
        - data/style/${item.corpus}/rows.parquet
        - data/style/${item.corpus}/vectors.npz
      outs:
        - data/style/${item.corpus}/ablations/${key}

  compare:
    wdir: ../..
    cmd: python -m emodist.stages.style compare_ablations
    params:
      - stages/style/params.yaml:
          - evaluate
          - gru.strength
          - ablations
    deps:
      - data/sources/stages/style/compare_ablations
      - data/style/emotion3/rows.parquet
      - data/style/emotion3/gru
      - data/style/emotion3/ablations
      - data/style/yelp/rows.parquet
      - data/style/yelp/gru
      - data/style/yelp/ablations
    outs:
      - metrics/style/ablations.csv:
          cache: false
