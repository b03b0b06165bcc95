"""The stages of stages/prior/dvc.yaml, which rebuild the priors that the package ships."""

from pathlib import Path
from typing import Any

from tqdm import tqdm

from emodist.corpus.download import fetch_files
from emodist.settings import Count, LearningRate, PositiveCount, Seed
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Section, Text, parse_yaml, run_stage
from emodist.text.encoding import load_tokenizer
from emodist.text.record import EncoderConfig
from emodist.text.static import hash_vocabulary
from emodist.text.torch_encoder import SentenceEncoder
from emodist.transfer.backbone import open_prior_encoder
from emodist.transfer.build import static_embeddings, training
from emodist.transfer.build.calibration import calibrate
from emodist.transfer.build.corpora import read_corpora
from emodist.transfer.build.ratings import look_up_ratings
from emodist.transfer.build.rows import KEYS, assemble_rows, draw_rows
from emodist.transfer.build.teacher import Teacher, summarise_teacher
from emodist.transfer.prior import Prior

_DATA, _INPUTS = Artifacts("prior"), Path("stages/prior")
_CALIBRATION_ROWS = 12  # of each part

Rows = dict[Text, PositiveCount]


class Preset(Section):
    encoder: Text
    revision: Text
    layers: PositiveCount
    frozen_layers: Count
    rank: PositiveCount
    epochs: PositiveCount
    batch_size: PositiveCount
    learning_rate: LearningRate
    rows: Rows


class Teach(Section):
    width: PositiveCount
    rows: Rows


class TeachFast(Section):
    rows: Rows
    variants: Count


class TrainFast(Section):
    width: PositiveCount
    epochs: PositiveCount
    learning_rate: LearningRate


class PriorParams(Section):
    seed: Seed
    presets: dict[Text, Preset]
    teach: Teach
    teach_fast: TeachFast
    train_fast: TrainFast


def make_rows(params: PriorParams) -> None:
    files: dict[str, Path] = {}
    for source in _read_input("sources.yaml"):
        corpus, checksums = source["corpus"], source["files"]
        paths = fetch_files(corpus, checksums, source["url"])
        files |= {f"{corpus}/{name}": path for name, path in zip(checksums, paths, strict=True)}
    corpora, made_up = read_corpora(files), _read_input("model_labelled/made_up.yaml")
    ratings = look_up_ratings(corpora["text"], _INPUTS / "model_labelled/ratings.csv")
    _DATA.save_table("rows", assemble_rows(corpora, ratings, made_up, params.seed))


def train_large(params: PriorParams) -> None:
    _train("large", params.presets["large"], None, params.seed)


def teach(params: PriorParams) -> None:
    rows, prior = _DATA.load_table("rows"), _load_prior("large")
    drawn = draw_rows(rows, params.teach.rows)
    embeddings = open_prior_encoder(prior).encode(rows["text"][drawn].tolist())
    teacher = summarise_teacher(prior, embeddings, drawn, params.teach.width)
    _DATA.save_arrays("teacher", **teacher._asdict())


def train_student(params: PriorParams, name: str) -> None:
    _train(name, params.presets[name], Teacher(**_DATA.load_arrays("teacher")), params.seed)


def teach_fast(params: PriorParams) -> None:
    settings, rows, prior = params.teach_fast, _DATA.load_table("rows"), _load_prior("small")
    encoder = open_prior_encoder(prior)
    outputs = static_embeddings.embed_texts_and_tokens(
        lambda texts: prior.project(encoder.encode(texts)),
        load_tokenizer(prior.metadata["encoder"], prior.metadata["revision"]),
        rows["text"][draw_rows(rows, settings.rows)].tolist(),
        settings.variants,
        params.seed,
    )
    _DATA.save_arrays("teacher_of_fast", **outputs._asdict())


def train_fast(params: PriorParams) -> None:
    teacher = _load_prior("small")
    outputs = static_embeddings.TeacherOutputs(**_DATA.load_arrays("teacher_of_fast"))
    arrays = static_embeddings.distil(outputs, teacher, **dict(params.train_fast), seed=params.seed)
    metadata = {key: teacher.metadata[key] for key in ("encoder", "revision", "heads")}
    fingerprint = hash_vocabulary(load_tokenizer(metadata["encoder"], metadata["revision"]))
    _save_prior("fast", Prior(arrays, metadata | {"fingerprint": fingerprint}))


def _train(name: str, preset: Preset, teacher: Teacher | None, seed: int) -> None:
    rows, config = _DATA.load_table("rows"), EncoderConfig(prompt="", layers=preset.layers)
    encoder = SentenceEncoder(preset.encoder, preset.revision, config=config)
    drawn = draw_rows(rows, preset.rows)
    settings = preset.model_dump(exclude={"encoder", "revision", "layers", "rows"})
    with tqdm(desc=name, total=preset.epochs * len(drawn), unit="row", mininterval=10) as bar:
        arrays = training.train_prior(
            encoder, rows, drawn, teacher, **settings, seed=seed, progress=bar.update
        )
    sample = draw_rows(rows, dict.fromkeys(preset.rows, _CALIBRATION_ROWS))
    inputs, reading = calibrate(encoder, rows["text"][sample].tolist())
    metadata = {"encoder": preset.encoder, "revision": preset.revision, "reading": reading}
    metadata |= {"fingerprint": encoder.fingerprint(), "heads": [*rows.columns.drop(KEYS)]}
    _save_prior(name, Prior(arrays | inputs, metadata))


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
        teach_fast,
        train_fast,
        schema=PriorParams,
        path="stages/prior/params.yaml",
    )
