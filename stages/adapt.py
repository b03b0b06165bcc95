"""Adapt each split's meta-learner to each test sentence's neighbours, and predict."""

from tqdm import tqdm

from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.meta.sentences import Sentences, pick_device
from emodist.text.tokens import tokenize
from stages.artifacts import Artifacts
from stages.common import Params, run


def main(params: Params, corpus: str) -> None:
    data, cnn, device = Artifacts(corpus), params["cnn"], pick_device(params["device"])
    tokens, vectors = tokenize(data.texts()), data.arrays("vectors")["matrix"]
    sentences = Sentences.of(tokens, vectors, max(cnn["widths"]), device)
    truth, splits = data.distributions().to_numpy(), data.splits()
    learners, neighbours = data.arrays("meta_learners"), data.arrays("neighbours")["neighbours"]
    total = sum(len(split.test) for split in splits)
    with tqdm(desc=f"Adapting on {device}", total=total, unit="text", mininterval=1) as bar:
        predictions = [
            adapt_and_predict(
                CNN.from_arrays({name: each[i] for name, each in learners.items()}, device),
                sentences,
                labelled,
                truth[labelled],
                test,
                neighbours[i],
                **params["adapt"],
                learning_rate=params["meta_train"]["inner_rate"],
                kl_weight=cnn["kl_weight"],
                dropout=cnn["dropout"],
                seed=seed,
                progress=bar.update,
            )
            for i, (seed, labelled, test) in enumerate(splits)
        ]
    data.save_predictions("edl_meta", predictions)


if __name__ == "__main__":
    run(main)
