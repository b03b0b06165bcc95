# A plain `dvc repro` leaves this pipeline alone. `make priors` runs it, and copies what it makes
# into the package.
stages:
  corpora:
    wdir: ../..
    cmd: python -m emodist.stages.prior fetch_corpora
    params:
      - stages/prior/params.yaml:
          - urls
    deps:
      - data/sources/stages/prior/fetch_corpora
    outs:
      - data/prior/rows.parquet

  train:
    foreach: ${presets}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.prior train_preset ${key}
      params:
        - stages/prior/params.yaml:
            - train
            - presets.${key}
      deps:
        - data/sources/stages/prior/train_preset
        - data/prior/rows.parquet
      outs:
        - data/prior/${key}.safetensors

  ship:
    foreach: ${presets}
    do:
      wdir: ../..
      cmd: python -m emodist.stages.prior ship_preset ${key}
      params:
        - stages/prior/params.yaml:
            - ship.strength.${key}
            - ship.calibration_rows
      deps:
        - data/sources/stages/prior/ship_preset
        - data/prior/rows.parquet
        - data/prior/${key}.safetensors
      outs:
        - data/prior/shipped/${key}.safetensors

  teach:
    wdir: ../..
    cmd: python -m emodist.stages.prior embed_with_teacher
    params:
      - stages/prior/params.yaml:
          - teach
    deps:
      - data/sources/stages/prior/embed_with_teacher
      - data/prior/rows.parquet
      - data/prior/shipped/small.safetensors
    outs:
      - data/prior/teacher.safetensors

  distil:
    wdir: ../..
    cmd: python -m emodist.stages.prior distil_fast_preset
    params:
      - stages/prior/params.yaml:
          - distil
    deps:
      - data/sources/stages/prior/distil_fast_preset
      - data/prior/teacher.safetensors
      - data/prior/shipped/small.safetensors
    outs:
      - data/prior/shipped/fast.safetensors
