"""The stages of stages/prior/dvc.yaml, which rebuild the priors that the package ships."""

from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from emodist.settings import Count, Flag, LearningRate, PositiveCount, Seed, Weight
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Address, Section, Text, run_stage
from emodist.text.encoding import load_tokenizer
from emodist.text.lora import scale_lora
from emodist.text.static import hash_vocabulary
from emodist.text.torch_encoder import SentenceEncoder
from emodist.transfer.backbone import Backbone
from emodist.transfer.build.corpora import CREDITS, read_corpora
from emodist.transfer.build.distillation import TeacherOutputs, distil, run_teacher
from emodist.transfer.build.training import calibrate, train_prior
from emodist.transfer.prior import Prior

_DATA = Artifacts("prior")


class Train(Section):
    rank: PositiveCount
    batch_size: PositiveCount
    learning_rate: LearningRate
    seed: Seed


class Ship(Section):
    strength: dict[Text, Weight]
    calibration_rows: PositiveCount


class Teach(Section):
    rows: dict[Text, PositiveCount]
    variants: Count
    seed: Seed


class Distil(Section):
    width: PositiveCount
    epochs: PositiveCount
    learning_rate: LearningRate
    seed: Seed


class Preset(Section):
    encoder: Text
    revision: Text
    english_only: Flag
    frozen_layers: Count | None = None
    rows: dict[Text, PositiveCount]


class PriorParams(Section):
    urls: dict[Text, Address]
    train: Train
    ship: Ship
    teach: Teach
    distil: Distil
    presets: dict[Text, Preset]


def fetch_corpora(params: PriorParams) -> None:
    _DATA.save_table("rows", read_corpora(params.urls))


def train_preset(params: PriorParams, name: str) -> None:
    preset, rows = params.presets[name], _DATA.load_table("rows")
    encoder = SentenceEncoder(preset.encoder, preset.revision)
    metadata = preset.model_dump(exclude_none=True)
    metadata |= {"fingerprint": encoder.fingerprint(), "credits": list(CREDITS.values())}
    settings = dict(params.train) | {"frozen_layers": preset.frozen_layers or 0}
    with tqdm(desc=name, total=sum(preset.rows.values()), unit="row", mininterval=5) as bar:
        arrays, heads = train_prior(
            encoder, rows, counts=preset.rows, **settings, progress=bar.update
        )
    _save_prior(name, Prior(arrays, metadata | {"name": name, "heads": heads}))


def ship_preset(params: PriorParams, name: str) -> None:
    """Scale the LoRA update down, which generalises better, and calibrate for 8 bits."""
    trained, strength = _load_prior(name), params.ship.strength[name]
    metadata, arrays = trained.metadata, scale_lora(trained.arrays, strength)

    rows = _DATA.load_table("rows")
    corpora = rows[rows["corpus"].isin(metadata["rows"])].groupby("corpus")
    texts = corpora.sample(params.ship.calibration_rows, random_state=0)["text"].tolist()
    encoder = SentenceEncoder(metadata["encoder"], metadata["revision"])
    encoder.merge_lora(arrays)
    calibration, preprocessing = calibrate(encoder, texts)
    metadata = metadata | {"strength": strength, "reading": preprocessing}
    _save_prior(f"shipped/{name}", Prior(arrays | calibration, metadata))


def embed_with_teacher(params: PriorParams) -> None:
    """The `small` preset's embeddings, for the `fast` one to learn from."""
    settings, rows, prior = params.teach, _DATA.load_table("rows"), _load_prior("shipped/small")
    teacher = Backbone(prior.metadata["encoder"], prior, None, "cpu")
    tokenizer = load_tokenizer(teacher.name, prior.metadata["revision"])
    texts = [
        text
        for corpus, count in settings.rows.items()
        for text in rows["text"][rows["corpus"] == corpus].sample(count, random_state=0)
    ]
    outputs = run_teacher(teacher.embed, tokenizer, texts, settings.variants, settings.seed)
    with _DATA.write("teacher.safetensors") as partial:
        save_file(outputs._asdict(), partial)


def distil_fast_preset(params: PriorParams) -> None:
    teacher = _load_prior("shipped/small")
    outputs = TeacherOutputs(**load_file(_DATA.folder / "teacher.safetensors"))
    arrays = distil(outputs, teacher, **dict(params.distil))
    inherited = "encoder", "revision", "english_only", "heads", "credits"
    metadata = {key: teacher.metadata[key] for key in inherited}
    fingerprint = hash_vocabulary(load_tokenizer(metadata["encoder"], metadata["revision"]))
    metadata |= {"name": "fast", "fingerprint": fingerprint}
    _save_prior("shipped/fast", Prior(arrays, metadata))


def _load_prior(name: str) -> Prior:
    return Prior.read(_DATA.folder / f"{name}.safetensors")


def _save_prior(name: str, prior: Prior) -> None:
    with _DATA.write(f"{name}.safetensors") as partial:
        prior.write(partial)


if __name__ == "__main__":
    run_stage(
        fetch_corpora,
        train_preset,
        ship_preset,
        embed_with_teacher,
        distil_fast_preset,
        schema=PriorParams,
        path="stages/prior/params.yaml",
    )
