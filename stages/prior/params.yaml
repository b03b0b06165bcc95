# The priors that the package ships. `make priors` rebuilds them.
#
# Each `rows` says how many rows of each part of data/prior/rows.parquet are taken, repeats included.

seed: 0  # of the made-up rows, the order of all rows, and each update's start

# `large` learns from ratings alone. It is then the teacher of `small` and `multilingual`.
presets:
  large:
    encoder: intfloat/e5-large-v2
    revision: f169b11e22de13617baa190a028a32f3493550b6
    layers: 24  # how many of the encoder's are kept
    frozen_layers: 6  # the lowest get no update, which makes training faster
    rank: 8  # of the LoRA update in each linear layer
    epochs: 1
    batch_size: 24
    learning_rate: 0.001  # of AdamW; it falls to 0 over the second half
    rows: {rated: 12710, rated_emoji: 600, comments: 1500, negations: 1500, groups: 3000,
      with_emoji: 600, neutral: 150}
  small:
    encoder: intfloat/e5-small-v2
    revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
    layers: 8  # of 12, for speed
    frozen_layers: 0
    rank: 32
    epochs: 2
    batch_size: 48
    learning_rate: 0.001
    rows: {rated: 19000, rated_emoji: 600, headlines: 13000, clickbait: 3000, comments: 11000,
      tweets: 10000, reviews: 1500, editorials: 1000, subtitles: 1200, questions: 400, words: 1500,
      emoji: 400, negations: 3000, groups: 4500, with_emoji: 1500, neutral: 300}
  multilingual:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
    layers: 12
    frozen_layers: 0
    rank: 16
    epochs: 1
    batch_size: 48
    learning_rate: 0.001
    rows: {rated: 14000, rated_emoji: 600, rated_translations: 2624, translated_subtitles: 3000,
      headlines: 9000, clickbait: 1500, comments: 7000, tweets: 6000, reviews: 1000,
      editorials: 700, subtitles: 1000, questions: 300, words: 700, negations: 2081, groups: 3600,
      with_emoji: 800, neutral: 216}

teach:
  width: 256  # the principal components of the teacher's embedding that the students learn
  rows: {headlines: 13000, clickbait: 4000, comments: 9000, tweets: 11000, reviews: 2000,
    editorials: 1500, subtitles: 2000, questions: 600, words: 1500, emoji: 800, with_emoji: 800}

# `fast` learns to give `small`'s embeddings. It ignores word order, so negations would only blur it.
teach_fast:
  rows: {rated: 12710, rated_emoji: 900, headlines: 16000, clickbait: 15000, comments: 25000,
    tweets: 25000, reviews: 5000, editorials: 4000, subtitles: 5000, questions: 1500, words: 7000,
    emoji: 800, groups: 6258, with_emoji: 3680, neutral: 432}
  variants: 40000  # of those rows, with random words in the place of some of their own

train_fast:
  width: 64  # of a token's vector
  epochs: 6
  learning_rate: 0.003
