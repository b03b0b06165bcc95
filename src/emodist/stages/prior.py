"""The stages of stages/prior/dvc.yaml, which rebuild the priors that the package ships."""

from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from emodist.corpus.download import fetch_files
from emodist.settings import Count, Flag, LearningRate, PositiveCount, Seed
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Section, Text, parse_yaml, run_stage
from emodist.text.encoding import load_tokenizer
from emodist.text.language import COMMON_LANGUAGES
from emodist.text.record import EncoderConfig, Record
from emodist.text.static import count_tokens, hash_vocabulary, list_vocabulary
from emodist.text.torch_bert import TorchBert
from emodist.transfer.backbone import open_bert
from emodist.transfer.build import static_embeddings, training
from emodist.transfer.build.calibration import calibrate
from emodist.transfer.build.corpora import CREDITS, read_corpora
from emodist.transfer.build.intensity import pool_intensity
from emodist.transfer.build.ratings import look_up_ratings
from emodist.transfer.build.rows import KEYS, assemble_rows, draw_rows
from emodist.transfer.build.teacher import Teacher
from emodist.transfer.prior import Prior

_DATA, _INPUTS = Artifacts("prior"), Path("stages/prior")
_CALIBRATION_ROWS = 12  # of each part

Rows = dict[Text, PositiveCount]


class Tokenizer(Section):
    encoder: Text
    revision: Text


class Reading(Section):
    layers: PositiveCount
    window: PositiveCount
    unit: Flag


class Preset(Tokenizer):
    reading: Reading
    frozen_layers: Count
    rank: PositiveCount
    epochs: PositiveCount
    batch_size: PositiveCount
    learning_rate: LearningRate
    rows: Rows


class Teaching(Section):
    width: PositiveCount
    rows: Rows


class Fast(Section):
    width: PositiveCount
    epochs: PositiveCount
    learning_rate: LearningRate


class PriorParams(Section):
    seed: Seed
    tokenizer: Tokenizer
    remixed: Rows
    presets: dict[Text, Preset]
    teachers: dict[Text, Teaching]
    fast: Fast


def make_rows(params: PriorParams) -> None:
    files: dict[str, Path] = {}
    for source in _read_input("sources.yaml"):
        corpus, checksums = source["corpus"], source["files"]
        paths = fetch_files(corpus, checksums, source["url"])
        files |= {f"{corpus}/{name}": path for name, path in zip(checksums, paths, strict=True)}
    corpora, made_up = read_corpora(files), _read_input("model_labelled/made_up.yaml")
    ratings = look_up_ratings(corpora["text"], _INPUTS / "model_labelled/ratings.csv")
    vocabulary = list_vocabulary(load_tokenizer(**dict(params.tokenizer)))
    rows = assemble_rows(corpora, ratings, made_up, vocabulary, params.remixed, params.seed)
    _DATA.save_table("rows", rows)


def train_large(params: PriorParams) -> None:
    _train("large", params.presets["large"], None, params.seed)


def teach(params: PriorParams, name: str) -> None:
    rows, prior, settings = _DATA.load_table("rows"), _load_prior(name), params.teachers[name]
    drawn = draw_rows(rows, settings.rows)
    embeddings = _embed(prior, rows["text"][drawn].tolist())
    teacher = Teacher.summarise(prior, embeddings, drawn, settings.width)
    _DATA.save_arrays(f"taught_by_{name}", **teacher._asdict())


def train_student(params: PriorParams, name: str) -> None:
    _train(name, params.presets[name], _load_teacher("large"), params.seed)


def train_multilingual(params: PriorParams) -> None:
    _train("multilingual", params.presets["multilingual"], _load_teacher("small"), params.seed)


def train_fast(params: PriorParams) -> None:
    rows, prior, teacher = _DATA.load_table("rows"), _load_prior("small"), _load_teacher("small")
    about = {key: prior.metadata[key] for key in ("encoder", "revision", "heads")}
    tokenizer = load_tokenizer(about["encoder"], about["revision"])
    counts = count_tokens(tokenizer, rows["text"][teacher.rows].tolist())
    alone = _embed(prior, [x.removeprefix("##") for x in list_vocabulary(tokenizer)])
    arrays = static_embeddings.distil(teacher, counts, alone, **dict(params.fast), seed=params.seed)
    _save_prior("fast", Prior(arrays, about | {"fingerprint": hash_vocabulary(tokenizer)}))


def ship(params: PriorParams, name: str) -> None:
    """A stage of its own, so that a change to these last steps needs no training."""
    prior = _load_prior(name)
    languages = sorted(COMMON_LANGUAGES) if name == "multilingual" else ["en"]
    metadata = prior.metadata | {"name": name, "languages": languages, "credits": CREDITS}
    _save_prior(f"shipped/{name}", Prior(pool_intensity(prior), metadata))


def _train(name: str, preset: Preset, teacher: Teacher | None, seed: int) -> None:
    rows, reading = _DATA.load_table("rows"), preset.reading.model_dump()
    reading["prompt"] = ""
    record = Record(preset.encoder, preset.revision, config=EncoderConfig(**reading))
    encoder, drawn = TorchBert(record, {}, exact=True), draw_rows(rows, preset.rows)
    settings = preset.model_dump(exclude={"encoder", "revision", "reading", "rows"})
    with tqdm(desc=name, total=preset.epochs * len(drawn), unit="row", mininterval=10) as bar:
        arrays = training.train_prior(
            encoder, rows, drawn, teacher, **settings, seed=seed, progress=bar.update
        )
    sample = draw_rows(rows, dict.fromkeys(preset.rows, _CALIBRATION_ROWS))
    arrays |= calibrate(encoder, rows["text"][sample].tolist())
    metadata = preset.model_dump(include={"encoder", "revision"}) | {"reading": reading}
    metadata |= {"fingerprint": encoder.record.fingerprint, "heads": [*rows.columns.drop(KEYS)]}
    _save_prior(name, Prior(arrays, metadata))


def _embed(prior: Prior, texts: list[str]) -> np.ndarray:
    return prior.project(open_bert(prior.record, prior.arrays, "auto").encode(texts))


def _load_teacher(name: str) -> Teacher:
    return Teacher(**_DATA.load_arrays(f"taught_by_{name}"))


def _read_input(name: str) -> Any:
    return parse_yaml((_INPUTS / name).read_bytes())


def _load_prior(name: str) -> Prior:
    return Prior.read(_DATA.folder / f"{name}.safetensors")


def _save_prior(name: str, prior: Prior) -> None:
    with _DATA.write(f"{name}.safetensors") as partial:
        prior.write(partial)


if __name__ == "__main__":
    run_stage(
        make_rows,
        train_large,
        teach,
        train_student,
        train_multilingual,
        train_fast,
        ship,
        schema=PriorParams,
        path="stages/prior/params.yaml",
    )
