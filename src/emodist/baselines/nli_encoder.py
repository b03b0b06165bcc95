"""A stand-in for InferSent: another sentence encoder trained on NLI, with a linear head."""

from emodist.baselines.shared.on_features import LinearHead


class NLIEncoder(LinearHead):
    source = "sentence-transformers/bert-base-nli-mean-tokens"


ESTIMATOR = NLIEncoder
