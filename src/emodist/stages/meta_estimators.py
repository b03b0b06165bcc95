"""EDL-Meta with the pipeline's settings, for the fits that the main stages do not make."""

from typing import Any

from emodist.evaluation.splits import Split
from emodist.meta.model import EDLMeta
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params
from emodist.text.vectors import WordTable


class MetaEstimators:
    """Call it with a split. Neighbours come from the saved decomposition, unless `features` say."""

    def __init__(self, params: Params, data: Artifacts) -> None:
        embeddings = data.arrays("decomposition")["sentence_factors"]
        self._settings = {
            "vectors": WordTable.of(**data.arrays("vectors")),
            "features": WordTable.of(data.texts().tolist(), embeddings).lookup,
            "device": params["device"],
            **params["tasks"] | params["cnn"] | params["meta_train"],
            **{f"adapt_{name}": value for name, value in params["adapt"].items()},
        }

    def __call__(self, split: Split, **changes: Any) -> EDLMeta:
        return EDLMeta(**self._settings | changes, random_state=split.seed)
