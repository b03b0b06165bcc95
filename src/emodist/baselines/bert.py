"""BERT (Devlin et al. 2019), frozen and averaged over tokens, with a linear head."""

from emodist.baselines.shared.on_features import LinearHead


class Bert(LinearHead):
    source = "bert-base-uncased"


ESTIMATOR = Bert
