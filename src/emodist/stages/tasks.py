"""For each split, the labelled sentences' tasks and the test sentences' neighbours."""

from emodist.meta.tasks import find_neighbours, make_tasks
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data, k = Artifacts(corpus), params.tasks.neighbours
    embeddings, splits = data.load_arrays("decomposition")["sentence_factors"], data.load_splits()
    tasks = [make_tasks(embeddings[split.labelled], k, split.seed) for split in splits]
    neighbours = [find_neighbours(embeddings[s.labelled], embeddings[s.test], k) for s in splits]
    data.save_arrays("tasks", support=[t.support for t in tasks], query=[t.query for t in tasks])
    data.save_arrays("neighbours", neighbours=neighbours)


if __name__ == "__main__":
    run_stage(main)
