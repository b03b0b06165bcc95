"""Paragraph vectors of the labelled and unlabelled texts, with a linear head."""

from emodist.baselines.shared.on_features import LinearHead


class Doc2Vec(LinearHead):
    source = "doc2vec"


ESTIMATOR = Doc2Vec
