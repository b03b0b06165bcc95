# A plain `dvc repro` leaves this pipeline alone. `make priors` runs it, and copies what it makes
# into the package.
stages:
  rows:
    wdir: ../..
    cmd: python -m emodist.stages.prior make_rows
    params:
      - stages/prior/params.yaml:
          - seed
          - tokenizer
          - remixed
    deps:
      - data/sources/stages/prior/make_rows
      - stages/prior/sources.yaml
      - stages/prior/model_labelled/ratings.csv
      - stages/prior/model_labelled/made_up.yaml
    outs:
      - data/prior/rows.parquet

  train_large:
    wdir: ../..
    cmd: python -m emodist.stages.prior train_large
    params:
      - stages/prior/params.yaml:
          - seed
          - presets.large
    deps:
      - data/sources/stages/prior/train_large
      - data/prior/rows.parquet
    outs:
      - data/prior/large.safetensors

  teach:
    foreach: [large, small]
    do:
      wdir: ../..
      cmd: python -m emodist.stages.prior teach ${item}
      params:
        - stages/prior/params.yaml:
            - teachers.${item}
      deps:
        - data/sources/stages/prior/teach
        - data/prior/rows.parquet
        - data/prior/${item}.safetensors
      outs:
        - data/prior/taught_by_${item}.npz

  train:  # the students of `large`
    foreach: [small]
    do:
      wdir: ../..
      cmd: python -m emodist.stages.prior train_student ${item}
      params:
        - stages/prior/params.yaml:
            - seed
            - presets.${item}
      deps:
        - data/sources/stages/prior/train_student
        - data/prior/rows.parquet
        - data/prior/taught_by_large.npz
      outs:
        - data/prior/${item}.safetensors

  train_multilingual:
    wdir: ../..
    cmd: python -m emodist.stages.prior train_multilingual
    params:
      - stages/prior/params.yaml:
          - seed
          - presets.multilingual
    deps:
      - data/sources/stages/prior/train_multilingual
      - data/prior/rows.parquet
      - data/prior/taught_by_small.npz
    outs:
      - data/prior/multilingual.safetensors

  train_fast:
    wdir: ../..
    cmd: python -m emodist.stages.prior train_fast
    params:
      - stages/prior/params.yaml:
          - seed
          - fast
    deps:
      - data/sources/stages/prior/train_fast
      - data/prior/rows.parquet
      - data/prior/small.safetensors
      - data/prior/taught_by_small.npz
    outs:
      - data/prior/fast.safetensors

  ship:
    foreach: [small, large, multilingual, fast]
    do:
      wdir: ../..
      cmd: python -m emodist.stages.prior ship ${item}
      deps:
        - data/sources/stages/prior/ship
        - data/prior/${item}.safetensors
      outs:
        - data/prior/shipped/${item}.safetensors
