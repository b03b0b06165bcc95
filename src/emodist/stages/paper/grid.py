"""The search over K and R. It sees the first split's labelled rows, and no other text or label."""

import pandas as pd

from emodist.evaluation.splits import make_folds
from emodist.meta.cp import TensorEmbeddings
from emodist.meta.model import EDLMeta
from emodist.stages.artifacts import Artifacts
from emodist.stages.methods import PipelineMethod
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data, grid = Artifacts(corpus), params.paper.grid
    first, method = data.load_splits()[0], PipelineMethod(params, data, "edl_meta", EDLMeta)
    folds = make_folds(first, grid.folds, data.load_split_units())
    texts = data.load_texts().iloc[first.labelled].tolist()

    def cross_validate(name: str, **changes: object) -> pd.DataFrame:
        return data.score_predictions(name, folds, method.fit_predict(folds, lambda fold: changes))

    scores = []
    for rank in grid.rank:
        settings = dict(params.tensor) | dict(params.decompose) | {"rank": rank}
        tensor = TensorEmbeddings.from_corpus(texts, **settings)
        for k in grid.neighbours:
            scores.append(cross_validate(f"K = {k}, R = {rank}", features=tensor, neighbours=k))
    data.save_table("results/grid", pd.concat(scores))


if __name__ == "__main__":
    run_stage(main)
