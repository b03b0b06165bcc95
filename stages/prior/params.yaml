# The priors that the package ships. `make priors` rebuilds them.
#
# Each `rows` says how many rows of each part of data/prior/rows.parquet are taken, repeats included.

seed: 0  # of the made-up rows, the order of all rows, and each update's start

tokenizer:  # the rare words come from its vocabulary
  encoder: intfloat/e5-small-v2
  revision: ffb93f3bd4047442299a41ebb6fa998a38507c52

remixed: {spliced_news: 100000, spliced_posts: 80000, rare_words: 100000, passages: 20000}

# `large` learns from labels alone. It is then the teacher of `small` and `multilingual`.
presets:
  large:
    encoder: intfloat/e5-large-v2
    revision: f169b11e22de13617baa190a028a32f3493550b6
    reading:
      layers: 20  # how many of the encoder's 24 are kept
      window: 512  # tokens
      unit: true  # whether an embedding is normalised
    frozen_layers: 10  # the lowest get no update, which makes training faster
    rank: 16  # of the LoRA update in each linear layer
    epochs: 1
    batch_size: 32
    learning_rate: 0.001  # of AdamW; it falls to 0 over the second half
    rows: {rated: 22000, rated_emoji: 600, negations: 2081, groups: 3000, with_emoji: 500,
      neutral: 216}
  small:
    encoder: intfloat/e5-small-v2
    revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
    reading: {layers: 8, window: 512, unit: true}
    frozen_layers: 0
    rank: 32
    epochs: 3
    batch_size: 64
    learning_rate: 0.0015
    rows: {rated: 12710, rated_emoji: 600, headlines: 11000, clickbait: 4000, comments: 13000,
      tweets: 12000, reviews: 1000, editorials: 1000, subtitles: 1500, words: 3000, emoji: 600,
      negations: 2600, groups: 6000, with_emoji: 1500, neutral: 216, passages: 200}
  multilingual:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
    reading: {layers: 12, window: 128, unit: false}
    frozen_layers: 2
    rank: 16
    epochs: 1
    batch_size: 48
    learning_rate: 0.001
    rows: {rated: 12710, rated_emoji: 600, rated_translations: 2624, translated_subtitles: 2000,
      headlines: 9000, clickbait: 2000, comments: 8000, tweets: 7000, words: 1500, emoji: 600,
      negations: 2081, groups: 4500, with_emoji: 1000, neutral: 216}

# What each teacher reads. `width` is how many principal components of its embedding are learned.
teachers:
  large:
    width: 256
    rows: {rated: 12710, headlines: 11000, clickbait: 4000, comments: 9000, tweets: 12000,
      reviews: 1000, editorials: 1000, subtitles: 1500, words: 3000, emoji: 600, passages: 200}
  small:  # for `fast`, which ignores word order: negations would only blur it
    width: 128
    rows: {rated: 12710, rated_emoji: 1500, headlines: 16300, clickbait: 15000, comments: 25000,
      tweets: 25000, reviews: 5000, editorials: 4000, subtitles: 8000, questions: 1500, words: 7000,
      emoji: 1600, groups: 9000, with_emoji: 3680, neutral: 648, spliced_news: 20000,
      spliced_posts: 5000, rare_words: 60000}

fast:
  width: 64  # of a token's vector
  epochs: 6
  learning_rate: 0.003
