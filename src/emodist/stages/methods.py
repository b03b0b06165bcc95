"""A method as the pipeline fits it: with its settings, and with what is computed already."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from emodist.baselines import import_method, make_estimator
from emodist.evaluation.cross_validation import predict_splits
from emodist.evaluation.splits import Split
from emodist.stages.artifacts import Artifacts
from emodist.stages.parallel import count_processes, open_pool
from emodist.stages.params import Params
from emodist.text.features import Features
from emodist.text.vectors import WordTable


class PipelineMethod:
    """`kind` is the estimator's class. A stage names it, so that its fingerprint has it."""

    def __init__(self, params: Params, data: Artifacts, name: str, kind: Any) -> None:
        self._params, self._data, self._name, self._kind = params, data, name, kind

    def make(self, split: Split, **changes: Any) -> Any:
        offers = {
            "random_state": lambda: split.seed,
            "device": lambda: self._params.device,
            "vectors": lambda: self._vectors,
            "cnn": lambda: self._cnn.make(split),
            "features": lambda: self._get_features(split),
        }
        return make_estimator(self._kind, offers, **self._get_settings() | changes)

    def fit_predict(
        self,
        splits: Sequence[Split],
        changes: Callable[[Split], dict[str, Any]] = lambda split: {},
        *,
        parallel: bool = True,
    ) -> list[np.ndarray]:
        """Each split's predictions. `changes` gives settings in place of the pipeline's."""
        # The distributions go as a table: `transfer` reads the labels' names.
        corpus = self._data.load_texts().to_numpy(), self._data.load_distributions()
        processes = count_processes(self._params.device, len(splits)) if parallel else 1
        with open_pool(processes) as pool:
            return predict_splits(
                self._name, lambda split: self.make(split, **changes(split)), *corpus, splits, pool
            )

    def _get_settings(self) -> dict[str, Any]:
        params = self._params
        match self._name:
            case "edl_meta":
                adapt = {f"adapt_{name}": value for name, value in params.adapt}
                return dict(params.tasks) | dict(params.cnn) | dict(params.meta_train) | adapt
            case "edl_cnn":
                return dict(params.cnn) | dict(params.edl_cnn)
            case "transfer":
                return dict(params.transfer)
        return {}

    def _get_features(self, split: Split) -> Features:
        if getattr(self._kind, "source", None) != "edl_cnn":
            return self._shared_features
        for saved, features in self._cnn_features:
            if (saved.seed, len(saved.labelled)) == (split.seed, len(split.labelled)):
                return WordTable.from_words(self._texts, features).lookup
        texts, truth = self._data.load_texts(), self._data.load_distributions()
        cnn = self._cnn.make(split)
        return cnn.fit(texts.iloc[split.labelled], truth.iloc[split.labelled]).transform

    @cached_property
    def _shared_features(self) -> Features:
        """They need no labels, so they serve every split."""
        if self._name == "edl_meta":
            matrix = self._data.load_arrays("decomposition")["sentence_factors"]
        elif (self._data.folder / f"features/{self._name}.npz").exists():
            matrix = self._data.load_arrays(f"features/{self._name}")["matrix"]
        else:  # the method is not under paper.features
            matrix = self._kind.embed_corpus(self._texts, self._params.device)
        return WordTable.from_words(self._texts, matrix).lookup

    @cached_property
    def _cnn(self) -> "PipelineMethod":
        # By name: `sources` adds it to the fingerprints of the methods that take it, and no others.
        return PipelineMethod(self._params, self._data, "edl_cnn", import_method("edl_cnn"))

    @cached_property
    def _cnn_features(self) -> list[tuple[Split, np.ndarray]]:
        matrices = self._data.load_arrays("features/edl_cnn")["matrix"]
        return list(zip(self._data.load_splits(), matrices, strict=True))

    @cached_property
    def _texts(self) -> list[str]:
        return self._data.load_texts().tolist()

    @cached_property
    def _vectors(self) -> WordTable:
        return self._data.load_vectors()
