# The style study: `dvc repro stages/style/dvc.yaml`. docs/how-to/style.md describes the models' settings.

urls:  # where each corpus is downloaded from, unless the folder in EMODIST_DATA has it
  yelp_shen: https://raw.githubusercontent.com/shentianxiao/language-style-transfer/f078a9d342705ea62b04dd3ac5926d3467c2ac63/data/yelp
  yelp_li: https://raw.githubusercontent.com/lijuncen/Sentiment-and-Style-Transfer/14a48fa3f49a5d0020083830901037a4640deab4/data/yelp
  isear: https://raw.githubusercontent.com/sinmaniphel/py_isear_dataset/948f4cf80161ea28e6dc5bfb4ad729f21ff47723
  tales: https://raw.githubusercontent.com/GihanMora/emo_detector_new/e040403acd90c2507cb2adbc1d827b20700a1403/datasets
  crowdflower: https://raw.githubusercontent.com/vidhiJain/Deep-learning-for-sentiment-analysis/9ef62af3f59c9ec95d6e55b1fb7f06ac4538555a/data

# held_out: rows of each label for the test set, and as many for development. With
# `unify: corpora/unified-dataset.jsonl`, a corpus is taken from Unify Emotion's own file.
corpora:
  yelp: {}
  emotion3: {labels: [anger, joy, sadness], held_out: 300, max_words: 25, seed: 0}
  emotion6: {labels: [anger, disgust, fear, joy, sadness, surprise], held_out: 100, max_words: 25, seed: 0}

default:  # StyleModel
  encoder: small
  writer: google-t5/t5-small
  proofreader: HuggingFaceTB/SmolLM2-135M
  steps: 400
  strength: 1.0
  random_state: 0

vectors:
  source: intfloat/e5-small-v2  # or GloVe: vectors/glove.6B.100d.txt, or glove-wiki-gigaword-100
  words: 8000  # the most frequent; any others start at random

gru:  # StyleVAE
  setting: default  # or john, or thesis
  steps: {yelp: 3000, emotion3: 2000, emotion6: 1000}  # of at most 128 sentences
  strength: {yelp: 1.33, emotion3: 1.2, emotion6: 1.2}  # chosen on the development rows

settings:
  default:
    hidden: 256
    encoder_layers: 1
    decoder_layers: 1
    vocabulary: 4000
    keep_stop_words: true
    style_per_label: false
    masked_share: 0.11
    reconstruction_weight: 10
    adversary: entropy
    adversary_weight: 40
    erase: true
    kl_schedule: linear
    kl_weight: 0.01
    style_kl_factor: 10
    optimiser: muon
    learning_rate: 0.005
  john:  # John et al.'s weights and optimiser
    masked_share: 0
    reconstruction_weight: 1
    adversary: entropy
    adversary_weight: 1
    erase: false
    dropout: 0.2
    kl_weight: 0.03
    style_kl_factor: 1
    optimiser: adam
    learning_rate: 0.001
  thesis:
    hidden: 100
    encoder_layers: 8
    decoder_layers: 6
    vocabulary: 60000
    keep_stop_words: false
    masked_share: 0
    reconstruction_weight: 1
    adversary: subtract
    adversary_weight: 1
    erase: false
    kl_weight: 0.03
    style_kl_factor: 1
    optimiser: adam
    learning_rate: 0.001

ablations:
  # Why the thesis failed. On emotion3, these run for as long as the default does in `gru`.
  thesis: {corpus: emotion3, setting: thesis, changes: {steps: 2000}}
  thesis_one_layer: {corpus: emotion3, setting: thesis, changes: {steps: 2000, encoder_layers: 1, decoder_layers: 1}}
  thesis_depth: {corpus: emotion3, setting: default, changes: {steps: 2000, hidden: 100, encoder_layers: 8, decoder_layers: 6}}
  thesis_on_yelp: {corpus: yelp, setting: thesis, changes: {steps: 2000}}
  john_on_yelp: {corpus: yelp, setting: john, changes: {steps: 2000}}
  # What each part of the default is worth, in a short run.
  short: {corpus: emotion3, setting: default, changes: {steps: 200}}
  other_seed: {corpus: emotion3, setting: default, changes: {steps: 200, random_state: 1}}
  no_masking: {corpus: emotion3, setting: default, changes: {steps: 200, masked_share: 0}}
  adam: {corpus: emotion3, setting: default, changes: {steps: 200, optimiser: adam}}
  adversary_none: {corpus: emotion3, setting: default, changes: {steps: 200, adversary_weight: 0}}
  adversary_subtract: {corpus: emotion3, setting: default, changes: {steps: 200, adversary: subtract, adversary_weight: 10}}
  no_stop_words: {corpus: emotion3, setting: default, changes: {steps: 200, keep_stop_words: false}}

evaluate:
  judge: sentence-transformers/all-MiniLM-L6-v2  # with TF-IDF; no style model uses it
  language_model: distilbert/distilgpt2  # for perplexity
  max_rows: 20000  # of the training rows, for the judge and the probes
  targets: 2  # other labels that each test row is rewritten in
