"""The paper's own method, under its name in the tables."""

from emodist.meta.model import EDLMeta

ESTIMATOR = EDLMeta
