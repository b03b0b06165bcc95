"""Any method as an estimator for one split, with what the pipeline has computed already."""

from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any

from emodist import baselines
from emodist.estimator import Estimator
from emodist.evaluation.splits import Split
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params
from emodist.text.features import Features, embed
from emodist.text.vectors import WordTable

if TYPE_CHECKING:
    from emodist.baselines.edl_cnn import EDLCNN


class Estimators:
    """Call it with a split. The method gets each of the offers that its constructor names."""

    def __init__(self, params: Params, data: Artifacts, method: str) -> None:
        self._data, self._method, self._device = data, method, params["device"]
        self._cnn_settings = params["cnn"] | params["edl_cnn"] | {"device": self._device}
        self._encoder = params["transfer"]["encoder"]
        self._kind: Any = baselines.find(method)

    def __call__(self, split: Split) -> Estimator:
        if self._method == "edl_cnn":
            return self._cnn(split)
        if self._method == "transfer":
            features = self._sentence_vectors.lookup
            return self._kind(self._encoder, features=features, random_state=split.seed)
        offers = {
            "random_state": lambda: split.seed,
            "device": lambda: self._device,
            "vectors": lambda: self._vectors,
            "cnn": lambda: self._cnn(split),
            "features": lambda: self._features(split),
        }
        wanted = signature(self._kind).parameters
        return self._kind(**{name: offer() for name, offer in offers.items() if name in wanted})

    def _cnn(self, split: Split) -> "EDLCNN":
        from emodist.baselines.edl_cnn import EDLCNN  # torch takes a second to import

        return EDLCNN(self._vectors, **self._cnn_settings, random_state=split.seed)

    def _features(self, split: Split) -> Features:
        if self._kind.source != "edl_cnn":
            return self._sentence_vectors.lookup
        for table, features in zip(self._data.splits(), self._cnn_features, strict=True):
            if (table.seed, len(table.labelled)) == (split.seed, len(split.labelled)):
                return WordTable.of(self._texts, features).lookup
        texts, truth = self._data.texts(), self._data.distributions()
        return (
            self._cnn(split).fit(texts.iloc[split.labelled], truth.iloc[split.labelled]).transform
        )

    @cached_property
    def _texts(self) -> list[str]:
        return self._data.texts().tolist()

    @cached_property
    def _vectors(self) -> WordTable:
        return WordTable.of(**self._data.arrays("vectors"))

    @cached_property
    def _cnn_features(self) -> Any:
        return self._data.arrays("features/edl_cnn")["matrix"]

    @cached_property
    def _sentence_vectors(self) -> WordTable:
        """They need no labels, so all the splits share them."""
        try:
            matrix = self._data.arrays(f"features/{self._method}")["matrix"]
        except FileNotFoundError:  # the method is not under paper.features
            matrix = embed(self._kind.source, self._texts)
        return WordTable.of(self._texts, matrix)
