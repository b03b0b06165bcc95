"""The stages of stages/style/dvc.yaml: the style study."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd

from emodist.corpus.reading import read_table
from emodist.corpus.unify import read_unified
from emodist.errors import InputError
from emodist.hardware import mixed_precision, pick_device
from emodist.report.style import StyleResults, render_style_report
from emodist.settings import Expect, PositiveCount, Seed, Weight
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Address, Section, Text, run_stage
from emodist.style.corpora import read_emotion_sources, read_yelp, split_rows
from emodist.style.evaluation import StyleEvaluator
from emodist.style.infill.model import StyleModel
from emodist.style.pretrained import LanguageModel
from emodist.style.rewriter import Rewriter
from emodist.style.vae.data import Vocabulary
from emodist.style.vae.model import StyleVAE
from emodist.text.torch_encoder import SentenceEncoder
from emodist.text.vector_sources import open_vectors

_STUDY = Artifacts("style")
_YELP_CREDIT = "The sentences are Yelp's, as prepared by Shen et al. (2017) and Li et al. (2018)."
_EMOTIONS_CREDIT = (
    "The labels are those of the people behind each source, such as ISEAR (Scherer & Wallbott "
    "1994), Tales (Alm 2008) and CrowdFlower, under Bostan & Klinger's (2018) names."
)

ModelSettings = dict[Text, Any]  # the model checks them itself


class StyleCorpus(Section):
    """`yelp` takes none of these. Any other corpus needs all but `unify`."""

    labels: Annotated[list[str] | None, Expect("a list of labels")] = None
    held_out: PositiveCount | None = None
    max_words: PositiveCount | None = None
    seed: Seed | None = None
    unify: Text | None = None


class Vectors(Section):
    source: Text
    words: PositiveCount


class GRU(Section):
    setting: Text
    steps: dict[Text, PositiveCount]
    strength: dict[Text, Weight]


class Ablation(Section):
    corpus: Text
    setting: Text
    changes: ModelSettings


class Evaluate(Section):
    judge: Text
    language_model: Text
    max_rows: PositiveCount
    targets: PositiveCount


class StyleParams(Section):
    urls: dict[Text, Address]
    corpora: dict[Text, StyleCorpus]
    default: ModelSettings
    vectors: Vectors
    gru: GRU
    settings: dict[Text, ModelSettings]
    ablations: dict[Text, Ablation]
    evaluate: Evaluate


def fetch_corpus(params: StyleParams, corpus: str) -> None:
    settings = params.corpora[corpus].model_dump(exclude_none=True)
    if corpus == "yelp":
        rows = read_yelp(params.urls)
    else:
        file = settings.pop("unify", None)
        rows = read_unified(read_table(file)) if file else read_emotion_sources(params.urls)
        rows = split_rows(rows, **settings)
    print(rows.groupby(["split", "label"], dropna=False).size().unstack(fill_value=0))
    _open(corpus).save_table("rows", rows)


def look_up_vectors(params: StyleParams, corpus: str) -> None:
    """For the corpus's most frequent words. The GRU's embeddings start from them."""
    texts = _load_training_rows(corpus)["text"]
    words = Vocabulary.from_texts(texts, params.vectors.words, keep_stop_words=True).words
    matrix = open_vectors(params.vectors.source).lookup(words)
    _open(corpus).save_arrays("vectors", words=words, matrix=matrix)


def train_default(params: StyleParams, corpus: str) -> None:
    _train(StyleModel(), params.default, corpus, "default")


def train_gru(params: StyleParams, corpus: str) -> None:
    settings = params.settings[params.gru.setting] | {"steps": params.gru.steps[corpus]}
    _train(StyleVAE(_open(corpus).load_vectors()), settings, corpus, "gru")


def train_ablation(params: StyleParams, name: str) -> None:
    ablation = params.ablations[name]
    model = StyleVAE(_open(ablation.corpus).load_vectors())
    settings = params.settings[ablation.setting] | ablation.changes
    _train(model, settings, ablation.corpus, f"ablations/{name}")


def evaluate_default(params: StyleParams, corpus: str) -> None:
    _evaluate(params, corpus, StyleModel.load_saved(_open(corpus).folder / "default"), "")


def evaluate_gru(params: StyleParams, corpus: str) -> None:
    _evaluate(params, corpus, _load_gru(params, corpus, "gru"), "_gru")


def compare_ablations(params: StyleParams) -> None:
    """Each corpus's ablations, after the `default` that they depart from."""
    # One target for each test row halves the time, most of which goes to the perplexity.
    quicker = params.evaluate.model_copy(update={"targets": 1})
    params, rows = params.model_copy(update={"evaluate": quicker}), []
    for corpus in dict.fromkeys(x.corpus for x in params.ablations.values()):
        evaluator = _make_evaluator(params, corpus)
        folders = {x: f"ablations/{x}" for x, y in params.ablations.items() if y.corpus == corpus}
        for name, folder in ({"default": "gru"} | folders).items():
            model = _load_gru(params, corpus, folder)
            about = {"name": name, "corpus": corpus, "steps": len(model.history_)}
            last_losses = model.history_.tail(50).mean().astype(float).round(3)
            rows.append({**about, **evaluator.evaluate(model).metrics, **last_losses})
            print(f"Evaluated {name} on {corpus}", flush=True)
    _STUDY.save_metrics_table("ablations", pd.DataFrame(rows))


def write_report(params: StyleParams, corpus: str) -> None:
    """Both models on one corpus, on one self-contained page."""
    data = _open(corpus)

    def load_results(suffix: str) -> StyleResults:
        return StyleResults(
            json.loads((_STUDY.metrics / f"{corpus}{suffix}.json").read_text()),
            data.load_table(f"rewrites{suffix}"),
            data.load_arrays(f"codes{suffix}"),
            data.load_table(f"history{suffix}"),
        )

    sizes = data.load_table("rows")["split"].value_counts()
    about = f"{sizes['train']:,} labelled texts to train on, and {sizes['test']:,} to test on. "
    about += _YELP_CREDIT if corpus == "yelp" else _EMOTIONS_CREDIT
    runs = {"Default": load_results(""), "GRU": load_results("_gru")}
    data.save_text("report.html", render_style_report(corpus, about, runs))


def _open(corpus: str) -> Artifacts:
    return Artifacts(f"style/{corpus}")


def _load_gru(params: StyleParams, corpus: str, name: str) -> StyleVAE:
    model = StyleVAE.load_saved(_open(corpus).folder / name)
    return model.set_params(strength=params.gru.strength[corpus])


def _load_training_rows(corpus: str) -> pd.DataFrame:
    return _open(corpus).load_table("rows").query("split in ['train', 'unlabelled']")


def _train(model: Rewriter, settings: Mapping[str, Any], corpus: str, name: str) -> None:
    """DVC does not know of the checkpoint, so it outlives an interrupted stage."""
    if unknown := settings.keys() - model.get_params().keys():
        raise InputError(f"{type(model).__name__} has no setting {', '.join(sorted(unknown))}.")
    data, rows = _open(corpus), _load_training_rows(corpus)
    model.set_params(**settings, checkpoint=data.folder / f"{name}.checkpoint")
    model.fit(rows["text"], rows["label"])
    with data.write(name) as draft:
        model.save(draft)


def _evaluate(params: StyleParams, corpus: str, model: Rewriter, suffix: str) -> None:
    data, (metrics, rewrites, codes) = (
        _open(corpus),
        _make_evaluator(params, corpus).evaluate(model),
    )
    labels = data.load_table("rows").query("split == 'test'")["label"].tolist()
    data.save_table(f"rewrites{suffix}", rewrites)
    data.save_table(f"history{suffix}", model.history_)
    data.save_arrays(f"codes{suffix}", style=codes.style, content=codes.content, label=labels)
    _STUDY.save_metrics(f"{corpus}{suffix}", metrics)


def _make_evaluator(params: StyleParams, corpus: str) -> StyleEvaluator:
    settings, device = params.evaluate, pick_device("auto")
    judge = SentenceEncoder(settings.judge)

    def embed(texts: list[str]) -> np.ndarray:
        with mixed_precision(device):
            return judge.encode(texts)

    return StyleEvaluator(
        _open(corpus).load_table("rows"),
        embed,
        LanguageModel(settings.language_model, device),
        max_rows=settings.max_rows,
        targets=settings.targets,
    )


if __name__ == "__main__":
    run_stage(
        fetch_corpus,
        look_up_vectors,
        train_default,
        train_gru,
        train_ablation,
        evaluate_default,
        evaluate_gru,
        compare_ablations,
        write_report,
        schema=StyleParams,
        path="stages/style/params.yaml",
    )
