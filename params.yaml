# Every setting of the pipeline. Letters in brackets are the paper's; docs/reference/settings.md has the ranges.

corpora: [sample, semeval]  # what `dvc repro` runs on; any other is the file corpora/NAME.*
reading: {}  # for such a file, any options that it needs: NAME: {text: Q1, floor: 1, missing: [99]}
device: auto  # CUDA when there is one, else the CPU; or cpu, cuda, cuda:N

fetch:
  # Where SemEval's files are downloaded from, unless the folder in EMODIST_DATA has them.
  semeval_url: https://raw.githubusercontent.com/nakamura41/emotion_detection_notebooks/58a821314b50709b5c1d8d3e3ebc6f168284d881/data

normalise:
  # A row without any emotion. uniform: as in the paper, but in your own files it is left out.
  all_zero: uniform  # or none, which makes it one more label
  labelled_percent:  # of each corpus; the rest is the test set
    sample: 40  # 120 rows, close to the paper's 125
    semeval: 10  # as in the paper
  seeds: [345, 543, 789, 987, 567, 765, 123, 321, 456, 654]  # a split each; these are the authors'

# For each corpus: a word2vec or GloVe file (DVC watches those in vectors/), a name in gensim's
# downloader, or a sentence encoder.
vectors:
  sample: intfloat/e5-small-v2
  semeval: word2vec-google-news-300

tensor:
  window: 5  # [H] two words co-occur if they fit in a run of this many tokens

decompose:
  rank: 5  # [R] the size of a sentence's embedding
  max_sweeps: 200  # of alternating least squares
  tolerance: 0.0001  # stop when a sweep raises the fit by less than this share

tasks:
  neighbours: 20  # [K] in a task, and to adapt on

cnn:  # the network of both edl_meta and edl_cnn
  widths: [3, 4, 5]  # of the filters, in words
  filters: 100  # of each width
  dropout: 0.5  # the share of pooled features dropped in training
  kl_weight: 0.7  # [gamma] of the loss; the rest is cross-entropy with the dominant emotion

meta_train:
  iterations: 1000  # outer updates
  tasks_per_iteration: 5  # [L] their gradients are averaged
  inner_rate: 0.01  # [alpha] of the step on a support half, and of adaptation
  outer_rate: 0.1  # [beta] of the outer update
  order: 1  # 2 also differentiates through the inner step

adapt:
  epochs: 5  # over a test sentence's neighbours; 0 turns adaptation off
  batch_size: 10  # neighbours a step

edl_cnn:
  epochs: 25  # over the labelled rows
  batch_size: 50  # rows a step
  learning_rate: 0.1  # of SGD

transfer:  # EmotionModel, the default for users
  encoder: small  # or large, multilingual, a hub name or a folder

baselines: [mean, uniform, transfer]  # for every corpus; each is a file in src/emodist/baselines/

curve:  # the paper's Figure 3
  methods: [edl_meta, edl_cnn, transfer, mean]  # the others are compared with the first
  percents:  # of each corpus that is labelled
    sample: [5, 20, 40]
    semeval: [1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90]

paper:  # the slow part: the rest of the paper's tables, and the controls
  corpora: [semeval]  # which of the corpora above get it
  baselines:  # as well as those above
    - pt_bayes
    - pt_svm
    - aa_knn
    - aa_bp
    - sa_ldsvr
    - sa_iis
    - sa_bfgs
    - sa_cpnn
    - bert
    - nli_encoder  # a stand-in for InferSent
    - doc2vec
    - edl_cnn_tuned
  features:  # each method's sentence vectors, computed once: doc2vec, a hub name or a folder
    bert: bert-base-uncased
    nli_encoder: sentence-transformers/bert-base-nli-mean-tokens  # the stand-in
    doc2vec: doc2vec
  # What EDL-Meta's neighbours come from, in place of the tensor (Table 3): one of the features,
  # random, or labelled_tensor, which is the tensor without the test sentences.
  neighbours: [doc2vec, nli_encoder, random, labelled_tensor]
  grid:  # cross-validated inside the first split's labelled rows; it changes no other result
    neighbours: [10, 20, 40]  # [K]
    rank: [2, 5, 10]  # [R]
    folds: 5  # of the labelled rows
