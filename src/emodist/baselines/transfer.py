"""The default model, under its name in the tables."""

from emodist.transfer.model import EmotionModel

ESTIMATOR = EmotionModel
