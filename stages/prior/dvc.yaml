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
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/download.py
        - src/emodist/errors.py
        - src/emodist/hardware.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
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

  soften:
    foreach: ${presets}
    do:
      wdir: ../..
      cmd: python -m stages.prior.soften ${key}
      params:
        - stages/prior/params.yaml:
            - strength
      deps:
        - data/prior/${key}.safetensors
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/transfer/__init__.py
        - src/emodist/transfer/emotions.py
        - src/emodist/transfer/prior.py
        - stages/__init__.py
        - stages/prior/__init__.py
        - stages/prior/soften.py
      outs:
        - data/prior/shipped/${key}.safetensors
