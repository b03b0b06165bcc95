"""Paragraph vectors of the labelled and unlabelled texts, with a linear head."""

from emodist.baselines.shared.linear_head import LinearHead


class Doc2Vec(LinearHead):
    source = "doc2vec"


ESTIMATOR = Doc2Vec
