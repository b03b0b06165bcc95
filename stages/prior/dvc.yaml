# A plain `dvc repro` leaves this pipeline alone. `make priors` runs it, and copies what it makes
# into the package.
stages:
  corpora:
    wdir: ../..
    cmd: python -m stages.prior.corpora
    params:
      - stages/prior/params.yaml:
          - urls
    deps:
      - src/emodist/__init__.py
      - src/emodist/corpus/__init__.py
      - src/emodist/corpus/download.py
      - src/emodist/errors.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/common.py
      - src/emodist/transfer/__init__.py
      - src/emodist/transfer/corpora.py
      - src/emodist/transfer/emotions.py
      - stages/__init__.py
      - stages/prior/__init__.py
      - stages/prior/corpora.py
    outs:
      - data/prior/rows.parquet

  train:
    foreach: ${presets}
    do:
      wdir: ../..
      cmd: python -m stages.prior.train ${key}
      params:
        - stages/prior/params.yaml:
            - train
            - presets.${key}
      deps:
        - data/prior/rows.parquet
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/download.py
        - src/emodist/errors.py
        - src/emodist/hardware.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/pieces.py
        - src/emodist/transfer/__init__.py
        - src/emodist/transfer/corpora.py
        - src/emodist/transfer/emotions.py
        - src/emodist/transfer/prior.py
        - src/emodist/transfer/training.py
        - stages/__init__.py
        - stages/prior/__init__.py
        - stages/prior/train.py
      outs:
        - data/prior/${key}.safetensors

  ship:
    foreach: ${presets}
    do:
      wdir: ../..
      cmd: python -m stages.prior.ship ${key}
      params:
        - stages/prior/params.yaml:
            - ship.strength.${key}
            - ship.calibration_rows
      deps:
        - data/prior/rows.parquet
        - data/prior/${key}.safetensors
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/errors.py
        - src/emodist/hardware.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/pieces.py
        - src/emodist/transfer/__init__.py
        - src/emodist/transfer/calibration.py
        - src/emodist/transfer/emotions.py
        - src/emodist/transfer/prior.py
        - stages/__init__.py
        - stages/prior/__init__.py
        - stages/prior/ship.py
      outs:
        - data/prior/shipped/${key}.safetensors

  teach:
    wdir: ../..
    cmd: python -m stages.prior.teach
    params:
      - stages/prior/params.yaml:
          - teach
    deps:
      - data/prior/rows.parquet
      - data/prior/shipped/small.safetensors
      - src/emodist/__init__.py
      - src/emodist/batches.py
      - src/emodist/errors.py
      - src/emodist/files.py
      - src/emodist/hardware.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/common.py
      - src/emodist/storage.py
      - src/emodist/text/__init__.py
      - src/emodist/text/bert_graph.py
      - src/emodist/text/doc2vec.py
      - src/emodist/text/encoder.py
      - src/emodist/text/features.py
      - src/emodist/text/hub.py
      - src/emodist/text/language.py
      - src/emodist/text/pieces.py
      - src/emodist/text/quantised.py
      - src/emodist/text/static.py
      - src/emodist/text/tokens.py
      - src/emodist/transfer/__init__.py
      - src/emodist/transfer/backbone.py
      - src/emodist/transfer/emotions.py
      - src/emodist/transfer/lessons.py
      - src/emodist/transfer/prior.py
      - stages/__init__.py
      - stages/prior/__init__.py
      - stages/prior/teach.py
    outs:
      - data/prior/lessons.safetensors

  distil:
    wdir: ../..
    cmd: python -m stages.prior.distil
    params:
      - stages/prior/params.yaml:
          - distil
    deps:
      - data/prior/lessons.safetensors
      - data/prior/shipped/small.safetensors
      - src/emodist/__init__.py
      - src/emodist/batches.py
      - src/emodist/errors.py
      - src/emodist/hardware.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/common.py
      - src/emodist/text/__init__.py
      - src/emodist/text/doc2vec.py
      - src/emodist/text/encoder.py
      - src/emodist/text/features.py
      - src/emodist/text/hub.py
      - src/emodist/text/pieces.py
      - src/emodist/text/static.py
      - src/emodist/text/tokens.py
      - src/emodist/transfer/__init__.py
      - src/emodist/transfer/distillation.py
      - src/emodist/transfer/emotions.py
      - src/emodist/transfer/lessons.py
      - src/emodist/transfer/prior.py
      - stages/__init__.py
      - stages/prior/__init__.py
      - stages/prior/distil.py
    outs:
      - data/prior/shipped/fast.safetensors
