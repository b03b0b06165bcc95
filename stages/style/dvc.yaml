# A plain `dvc repro` leaves this pipeline alone. Its figures are outputs and not metrics, so that
# `dvc metrics show` keeps to the paper's table.
stages:
  corpus:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m stages.style.corpus ${key}
      params:
        - stages/style/params.yaml:
            - urls
            - corpora.${key}
      deps:
        - corpora
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/delimited.py
        - src/emodist/corpus/download.py
        - src/emodist/corpus/header.py
        - src/emodist/corpus/lines.py
        - src/emodist/corpus/reading.py
        - src/emodist/corpus/tables.py
        - src/emodist/corpus/unify.py
        - src/emodist/errors.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/style/__init__.py
        - src/emodist/style/corpora.py
        - src/emodist/style/words.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/corpus.py
        - stages/style/files.py
      outs:
        - data/style/${key}/rows.parquet

  train:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m stages.style.train ${key}
      params:
        - stages/style/params.yaml:
            - default
      deps:
        - data/style/${key}/rows.parquet
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/emotion_words.py
        - src/emodist/corpus/repeats.py
        - src/emodist/corpus/scores.py
        - src/emodist/corpus/tables.py
        - src/emodist/errors.py
        - src/emodist/estimator.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/validation.py
        - src/emodist/files.py
        - src/emodist/hardware.py
        - src/emodist/settings.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/storage.py
        - src/emodist/style/__init__.py
        - src/emodist/style/erasure.py
        - src/emodist/style/infill/__init__.py
        - src/emodist/style/infill/content.py
        - src/emodist/style/infill/costs.py
        - src/emodist/style/infill/frames.py
        - src/emodist/style/infill/lexicon.py
        - src/emodist/style/infill/model.py
        - src/emodist/style/infill/phrasebook.py
        - src/emodist/style/infill/search.py
        - src/emodist/style/infill/writer.py
        - src/emodist/style/limits.py
        - src/emodist/style/pretrained.py
        - src/emodist/style/rewriter.py
        - src/emodist/style/settings.py
        - src/emodist/style/targets.py
        - src/emodist/style/training.py
        - src/emodist/style/words.py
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
        - src/emodist/transfer/choice.py
        - src/emodist/transfer/emotions.py
        - src/emodist/transfer/head.py
        - src/emodist/transfer/label_names.py
        - src/emodist/transfer/mix.py
        - src/emodist/transfer/model.py
        - src/emodist/transfer/prior.py
        - src/emodist/transfer/training.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/files.py
        - stages/style/fitting.py
        - stages/style/train.py
      outs:
        - data/style/${key}/default

  evaluate:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m stages.style.evaluate ${key} default
      params:
        - stages/style/params.yaml:
            - evaluate
      deps:
        - data/style/${key}/rows.parquet
        - data/style/${key}/default
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/emotion_words.py
        - src/emodist/corpus/repeats.py
        - src/emodist/corpus/scores.py
        - src/emodist/corpus/tables.py
        - src/emodist/errors.py
        - src/emodist/estimator.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/validation.py
        - src/emodist/files.py
        - src/emodist/hardware.py
        - src/emodist/settings.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/storage.py
        - src/emodist/style/__init__.py
        - src/emodist/style/erasure.py
        - src/emodist/style/infill/__init__.py
        - src/emodist/style/infill/content.py
        - src/emodist/style/infill/costs.py
        - src/emodist/style/infill/frames.py
        - src/emodist/style/infill/lexicon.py
        - src/emodist/style/infill/model.py
        - src/emodist/style/infill/phrasebook.py
        - src/emodist/style/infill/search.py
        - src/emodist/style/infill/writer.py
        - src/emodist/style/limits.py
        - src/emodist/style/measures.py
        - src/emodist/style/pretrained.py
        - src/emodist/style/probes.py
        - src/emodist/style/rewriter.py
        - src/emodist/style/settings.py
        - src/emodist/style/study.py
        - src/emodist/style/targets.py
        - src/emodist/style/training.py
        - src/emodist/style/words.py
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
        - src/emodist/transfer/choice.py
        - src/emodist/transfer/emotions.py
        - src/emodist/transfer/head.py
        - src/emodist/transfer/label_names.py
        - src/emodist/transfer/mix.py
        - src/emodist/transfer/model.py
        - src/emodist/transfer/prior.py
        - src/emodist/transfer/training.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/evaluate.py
        - stages/style/examiner.py
        - stages/style/files.py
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
      cmd: python -m stages.style.vectors ${key}
      params:
        - stages/style/params.yaml:
            - vectors
      deps:
        - data/style/${key}/rows.parquet
        - vectors
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/errors.py
        - src/emodist/hardware.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/style/__init__.py
        - src/emodist/style/vae/__init__.py
        - src/emodist/style/vae/vocabulary.py
        - src/emodist/style/words.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/encoder_vectors.py
        - src/emodist/text/pieces.py
        - src/emodist/text/sources.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vector_files.py
        - src/emodist/text/vectors.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/files.py
        - stages/style/vectors.py
      outs:
        - data/style/${key}/vectors.npz

  train_gru:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m stages.style.train_gru ${key}
      params:
        - stages/style/params.yaml:
            - gru.setting
            - gru.steps.${key}
            - settings.${gru.setting}
      deps:
        - data/style/${key}/rows.parquet
        - data/style/${key}/vectors.npz
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/emotion_words.py
        - src/emodist/corpus/scores.py
        - src/emodist/corpus/tables.py
        - src/emodist/errors.py
        - src/emodist/estimator.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/files.py
        - src/emodist/hardware.py
        - src/emodist/settings.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/storage.py
        - src/emodist/style/__init__.py
        - src/emodist/style/erasure.py
        - src/emodist/style/limits.py
        - src/emodist/style/rewriter.py
        - src/emodist/style/settings.py
        - src/emodist/style/targets.py
        - src/emodist/style/training.py
        - src/emodist/style/vae/__init__.py
        - src/emodist/style/vae/lessons.py
        - src/emodist/style/vae/losses.py
        - src/emodist/style/vae/model.py
        - src/emodist/style/vae/network.py
        - src/emodist/style/vae/vocabulary.py
        - src/emodist/style/words.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/encoder_vectors.py
        - src/emodist/text/pieces.py
        - src/emodist/text/sources.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vector_files.py
        - src/emodist/text/vectors.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/files.py
        - stages/style/fitting.py
        - stages/style/gru.py
        - stages/style/train_gru.py
      outs:
        - data/style/${key}/gru

  evaluate_gru:
    foreach: ${corpora}
    do:
      wdir: ../..
      cmd: python -m stages.style.evaluate ${key} gru
      params:
        - stages/style/params.yaml:
            - evaluate
      deps:
        - data/style/${key}/rows.parquet
        - data/style/${key}/gru
        - src/emodist/style/vae
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/emotion_words.py
        - src/emodist/corpus/repeats.py
        - src/emodist/corpus/scores.py
        - src/emodist/corpus/tables.py
        - src/emodist/errors.py
        - src/emodist/estimator.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/evaluation/validation.py
        - src/emodist/files.py
        - src/emodist/hardware.py
        - src/emodist/settings.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/storage.py
        - src/emodist/style/__init__.py
        - src/emodist/style/erasure.py
        - src/emodist/style/infill/__init__.py
        - src/emodist/style/infill/content.py
        - src/emodist/style/infill/costs.py
        - src/emodist/style/infill/frames.py
        - src/emodist/style/infill/lexicon.py
        - src/emodist/style/infill/model.py
        - src/emodist/style/infill/phrasebook.py
        - src/emodist/style/infill/search.py
        - src/emodist/style/infill/writer.py
        - src/emodist/style/limits.py
        - src/emodist/style/measures.py
        - src/emodist/style/pretrained.py
        - src/emodist/style/probes.py
        - src/emodist/style/rewriter.py
        - src/emodist/style/settings.py
        - src/emodist/style/study.py
        - src/emodist/style/targets.py
        - src/emodist/style/training.py
        - src/emodist/style/words.py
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
        - src/emodist/transfer/choice.py
        - src/emodist/transfer/emotions.py
        - src/emodist/transfer/head.py
        - src/emodist/transfer/label_names.py
        - src/emodist/transfer/mix.py
        - src/emodist/transfer/model.py
        - src/emodist/transfer/prior.py
        - src/emodist/transfer/training.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/evaluate.py
        - stages/style/examiner.py
        - stages/style/files.py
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
      cmd: python -m stages.style.report ${key}
      deps:
        - data/style/${key}/rows.parquet
        - data/style/${key}/rewrites.parquet
        - data/style/${key}/codes.npz
        - data/style/${key}/history.parquet
        - data/style/${key}/rewrites_gru.parquet
        - data/style/${key}/codes_gru.npz
        - data/style/${key}/history_gru.parquet
        - metrics/style/${key}.json
        - metrics/style/${key}_gru.json
        - src/emodist/report/parts.html
        - src/emodist/report/style.html
        - src/emodist/__init__.py
        - src/emodist/errors.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/meta/__init__.py
        - src/emodist/meta/cp.py
        - src/emodist/meta/tensor.py
        - src/emodist/report/__init__.py
        - src/emodist/report/examples.py
        - src/emodist/report/names.py
        - src/emodist/report/page.py
        - src/emodist/report/plots.py
        - src/emodist/report/published.py
        - src/emodist/report/style.py
        - src/emodist/report/tables.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/text/__init__.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vectors.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/files.py
        - stages/style/report.py
      outs:
        - data/style/${key}/report.html

  ablate:
    foreach: ${ablations}
    do:
      wdir: ../..
      cmd: python -m stages.style.ablate emotion3 ${key}
      params:
        - stages/style/params.yaml:
            - gru.ablation_steps
            - settings
            - ablations.${key}
      deps:
        - data/style/emotion3/rows.parquet
        - data/style/emotion3/vectors.npz
        - src/emodist/__init__.py
        - src/emodist/batches.py
        - src/emodist/corpus/__init__.py
        - src/emodist/corpus/emotion_words.py
        - src/emodist/corpus/scores.py
        - src/emodist/corpus/tables.py
        - src/emodist/errors.py
        - src/emodist/estimator.py
        - src/emodist/evaluation/__init__.py
        - src/emodist/evaluation/metrics.py
        - src/emodist/files.py
        - src/emodist/hardware.py
        - src/emodist/settings.py
        - src/emodist/stages/__init__.py
        - src/emodist/stages/common.py
        - src/emodist/storage.py
        - src/emodist/style/__init__.py
        - src/emodist/style/erasure.py
        - src/emodist/style/limits.py
        - src/emodist/style/rewriter.py
        - src/emodist/style/settings.py
        - src/emodist/style/targets.py
        - src/emodist/style/training.py
        - src/emodist/style/vae/__init__.py
        - src/emodist/style/vae/lessons.py
        - src/emodist/style/vae/losses.py
        - src/emodist/style/vae/model.py
        - src/emodist/style/vae/network.py
        - src/emodist/style/vae/vocabulary.py
        - src/emodist/style/words.py
        - src/emodist/text/__init__.py
        - src/emodist/text/encoder.py
        - src/emodist/text/encoder_vectors.py
        - src/emodist/text/pieces.py
        - src/emodist/text/sources.py
        - src/emodist/text/tokens.py
        - src/emodist/text/vector_files.py
        - src/emodist/text/vectors.py
        - stages/__init__.py
        - stages/style/__init__.py
        - stages/style/ablate.py
        - stages/style/files.py
        - stages/style/fitting.py
        - stages/style/gru.py
      outs:
        - data/style/emotion3/ablations/${key}

  compare:
    wdir: ../..
    cmd: python -m stages.style.compare emotion3
    params:
      - stages/style/params.yaml:
          - evaluate
          - ablations
    deps:
      - data/style/emotion3/rows.parquet
      - data/style/emotion3/ablations
      - src/emodist/style/vae
      - src/emodist/__init__.py
      - src/emodist/batches.py
      - src/emodist/corpus/__init__.py
      - src/emodist/corpus/emotion_words.py
      - src/emodist/corpus/repeats.py
      - src/emodist/corpus/scores.py
      - src/emodist/corpus/tables.py
      - src/emodist/errors.py
      - src/emodist/estimator.py
      - src/emodist/evaluation/__init__.py
      - src/emodist/evaluation/metrics.py
      - src/emodist/evaluation/validation.py
      - src/emodist/files.py
      - src/emodist/hardware.py
      - src/emodist/settings.py
      - src/emodist/stages/__init__.py
      - src/emodist/stages/common.py
      - src/emodist/storage.py
      - src/emodist/style/__init__.py
      - src/emodist/style/erasure.py
      - src/emodist/style/infill/__init__.py
      - src/emodist/style/infill/content.py
      - src/emodist/style/infill/costs.py
      - src/emodist/style/infill/frames.py
      - src/emodist/style/infill/lexicon.py
      - src/emodist/style/infill/model.py
      - src/emodist/style/infill/phrasebook.py
      - src/emodist/style/infill/search.py
      - src/emodist/style/infill/writer.py
      - src/emodist/style/limits.py
      - src/emodist/style/measures.py
      - src/emodist/style/pretrained.py
      - src/emodist/style/probes.py
      - src/emodist/style/rewriter.py
      - src/emodist/style/settings.py
      - src/emodist/style/study.py
      - src/emodist/style/targets.py
      - src/emodist/style/training.py
      - src/emodist/style/words.py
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
      - src/emodist/transfer/choice.py
      - src/emodist/transfer/emotions.py
      - src/emodist/transfer/head.py
      - src/emodist/transfer/label_names.py
      - src/emodist/transfer/mix.py
      - src/emodist/transfer/model.py
      - src/emodist/transfer/prior.py
      - src/emodist/transfer/training.py
      - stages/__init__.py
      - stages/style/__init__.py
      - stages/style/compare.py
      - stages/style/examiner.py
      - stages/style/files.py
    outs:
      - metrics/style/ablations.csv:
          cache: false
