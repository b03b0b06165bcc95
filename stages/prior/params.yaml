# The priors that the package ships. `make priors` rebuilds them.
#
# Each `rows` says how many rows of each part of data/prior/rows.parquet are taken, repeats included.

seed: 0  # of the made-up rows, the order of all rows, and each update's start

tokenizer:  # the rare words come from its vocabulary
  encoder: intfloat/e5-small-v2
  revision: ffb93f3bd4047442299a41ebb6fa998a38507c52

remixed: {spliced_news: 100000, spliced_posts: 80000, rare_words: 100000, passages: 20000}

# `large` learns from labels alone. It teaches `small`, which teaches `multilingual` and `fast`.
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
    rank: 64
    epochs: 2
    batch_size: 384
    learning_rate: 0.002
    rows: {rated: 25420, rated_emoji: 1200, headlines: 16300, clickbait: 15000, comments: 40000,
      tweets: 40000, reviews: 13000, editorials: 4600, subtitles: 15000, questions: 3000,
      words: 7000, emoji: 1600, negations: 8324, groups: 24000, with_emoji: 3680, neutral: 864,
      spliced_news: 100000, spliced_posts: 80000, rare_words: 80000, passages: 8000}
  multilingual:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
    reading: {layers: 12, window: 128, unit: false}
    frozen_layers: 2
    rank: 16
    epochs: 1
    batch_size: 48
    learning_rate: 0.001
    rows: {rated: 19000, rated_emoji: 600, rated_translations: 3936, translated_subtitles: 3000,
      headlines: 14000, clickbait: 3000, comments: 12000, tweets: 11000, reviews: 500,
      subtitles: 1500, words: 2000, emoji: 600, negations: 4162, groups: 6000, with_emoji: 1500,
      neutral: 216}

# What each teacher reads. `width` is how many principal components of its embedding are learned.
teachers:
  large:
    width: 256
    rows: {rated: 12710, headlines: 16300, clickbait: 15000, comments: 40000, tweets: 40000,
      reviews: 13000, editorials: 4600, subtitles: 15000, questions: 3000, words: 7000, emoji: 1600,
      spliced_news: 100000, spliced_posts: 80000, rare_words: 80000, passages: 8000}
  small:  # `fast` learns all of these and ignores word order, so negations would only blur it
    width: 256
    rows: {rated: 12710, rated_emoji: 1500, headlines: 16300, clickbait: 15000, comments: 25000,
      tweets: 25000, reviews: 5000, editorials: 4000, subtitles: 8000, questions: 1500, words: 7000,
      emoji: 1600, groups: 9000, with_emoji: 3680, neutral: 648, spliced_news: 60000,
      spliced_posts: 20000, rare_words: 100000}

fast:
  width: 64  # of a token's vector
  epochs: 6
  learning_rate: 0.003
