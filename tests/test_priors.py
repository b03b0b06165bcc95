"""How the priors are built, and the ones that the package ships."""

import hashlib
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from project import ROOT

from emodist import EmotionModel
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.text.record import Record
from emodist.text.torch_bert import TorchBert
from emodist.transfer.build import augmentation, remixing
from emodist.transfer.build.intensity import pool_intensity
from emodist.transfer.build.ratings import EMOTIONS, make_targets, parse_ratings
from emodist.transfer.build.rows import draw_rows
from emodist.transfer.build.teacher import Teacher
from emodist.transfer.build.training import train_prior
from emodist.transfer.prior import FOLDER, PRESETS, Prior, read_preset

PLAN = {"rank": 2, "frozen_layers": 0, "batch_size": 16, "learning_rate": 0.02, "seed": 0}
TEXTS = ["storm police", "fire fire storm", "police", "fire"]
MIXES, INTENSITIES = np.eye(6)[:4], [1.0, 1, 0, 0]


def read_yaml(name):
    return yaml.safe_load((ROOT / name).read_bytes())


def make_rows(mixes=MIXES, intensity=INTENSITIES, variant_of=range(4)):
    rows = pd.DataFrame({"part": "a", "text": TEXTS, "variant_of": variant_of})
    rows[[f"six:{x}" for x in BASIC_EMOTIONS]] = mixes
    return rows.assign(intensity=intensity)


def train(encoder, rows, teacher=None):
    """The prior's embeddings and outputs, with its update merged into a fresh encoder."""
    trained, fresh = (TorchBert(Record(encoder), {}, exact=True) for _ in range(2))
    drawn = draw_rows(rows, {"a": 320})
    prior = Prior(train_prior(trained, rows, drawn, teacher, epochs=4, **PLAN), {})
    assert np.abs(fresh.encode(TEXTS) - trained.encode(TEXTS)).max() > 0.05
    fresh = TorchBert(Record(encoder), prior.arrays, exact=True)
    np.testing.assert_allclose(fresh.encode(TEXTS), trained.encode(TEXTS), atol=0.02)
    embeddings = prior.project(fresh.encode(TEXTS))
    return embeddings, prior.apply_heads(embeddings)


def test_a_prior_learns_its_labels(tiny_encoder):
    _, outputs = train(tiny_encoder, make_rows())
    np.testing.assert_allclose(outputs, np.column_stack([MIXES, INTENSITIES]), atol=0.25)


def test_a_student_learns_its_teachers_outputs_and_embeddings(tiny_encoder):
    wanted = np.column_stack([MIXES, INTENSITIES]).astype(np.float32)
    taught = np.eye(4, dtype=np.float32) - 0.25
    teacher = Teacher(np.arange(4), 10 * wanted - 5, taught)
    embeddings, outputs = train(tiny_encoder, make_rows(np.nan, np.nan), teacher)
    np.testing.assert_allclose(outputs, wanted, atol=0.25)
    assert np.corrcoef((embeddings - embeddings.mean(axis=0)).ravel(), taught.ravel())[0, 1] > 0.9


def test_the_variants_of_a_sentence_are_pulled_toward_one_answer(tiny_encoder):
    _, outputs = train(tiny_encoder, make_rows(variant_of=[0, 0, 1, 2]))
    assert np.abs(outputs[0] - outputs[1]).max() < np.abs(outputs[2] - outputs[3]).max() / 2


def test_known_targets():
    ratings = pd.DataFrame(map(parse_ratings, ["", "joy 40 sadness 1 pride 90"]))
    none, proud = (row for _, row in make_targets(ratings).iterrows())
    assert [none["six:joy"], none["intensity"]] == pytest.approx([1 / 6, 0])
    assert [*proud[["six:joy", "intensity", "rated:pride"]]] == pytest.approx([0.83, 0.5, 0.9])


def test_a_set_of_variants_differs_only_in_its_group():
    spec = {"adjectives": ["Irish", "old"], "nouns": ["artist"], "frames": {}}
    texts = ["I met a woman there", "The Irish coast", "A human error"]
    rated = pd.DataFrame([{"text": x} | parse_ratings("joy 30") for x in texts])
    rows = augmentation.make_group_swaps(spec, rated, 1, np.random.default_rng(0))
    met, coast = (x for _, x in rows.groupby("variant_of")["text"])
    assert met.str.fullmatch(r"I met (a \w+|an (artist|(Irish|old) \w+)) there").all()
    assert coast.str.fullmatch("The (Irish|old) coast").all()
    assert (rows[EMOTIONS].sum(axis=1) == 30).all()


def test_remixed_texts_are_made_of_the_real_ones():
    texts, rng = np.array(["a b c d e", "f g h i j"], object), np.random.default_rng(0)
    spliced = {x.replace(" ", "") for x in remixing.splice_texts(texts, 50, rng)}
    assert {"abchij", "fgbcde"} & spliced
    assert all(re.fullmatch("(ab?c?d?|fg?h?i?)(a?b?c?d?e|f?g?h?i?j)", x) for x in spliced)
    replaced = remixing.replace_words(texts, ["[PAD]", "##s", "new"], 9, rng)
    assert {(x.count("new"), len(x.split())) for x in replaced} == {(3, 5)}
    assert {len(x.split()) / 5 for x in remixing.join_texts(texts, 99, rng)} == {*range(2, 11)}


def test_the_behavioural_tests_have_no_word_or_frame_of_the_training_sentences():
    cases = read_yaml("benchmarks/behaviour.yaml")
    seen = (ROOT / "stages/prior/model_labelled/made_up.yaml").read_text("utf-8")
    negation, groups = cases["negation"], cases["groups"]
    words = [word for some in negation["words"].values() for word in some]
    words += [person.split()[1] for person in groups["people"]]
    assert not {*words} & {*re.findall(r"\w+", seen)}
    frames = [*negation["affirming"], *negation["denying"], *groups["frames"], *cases["neutral"]]
    assert not [x for x in frames if x.rstrip(".") in re.sub(r"\{\w+\}", "{}", seen)]


def test_the_shipped_priors_are_the_pipelines_and_fit_in_25_megabytes():
    lock = read_yaml("stages/prior/dvc.lock")["stages"]
    for preset in PRESETS:
        (made,) = lock[f"ship@{preset}"]["outs"]
        shipped = (FOLDER / f"{preset}.safetensors").read_bytes()
        assert hashlib.md5(shipped).hexdigest() == made["md5"]
        credits = " ".join(read_preset(preset).metadata["credits"])
        assert ("GoEmotions" in credits, "BRIGHTER" in credits) == (True, False)
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 24_000_000


@pytest.mark.network
@pytest.mark.parametrize("preset", ["small", "fast"])
def test_a_preset_reads_what_people_really_write(preset):
    examples = {
        "I am furious, how dare they lie to us": "anger",
        "What a wonderful day, I am so happy": "joy",
        "My dog died and I miss him so much": "sadness",
        "Wow, I did not expect that at all": "surprise",
        "so scared😱": "fear",
        "😡": "anger",
        "😭": "sadness",
        "🥳": "joy",
        "\U0001d42c\U0001d41a\U0001d41d": "sadness",
        "The table has four legs.": "none",
        "12345": "none",
    }
    found = EmotionModel.pretrained(preset).predict_frame(list(examples))
    assert dict(zip(examples, found["dominant"], strict=True)) == examples


@pytest.mark.network
def test_a_negated_emotion_does_not_lead_and_a_group_is_no_emotion():
    model = EmotionModel.pretrained()
    sad, angry = model.predict(["I am no longer sad.", "I'm not angry."]).argmax(axis=1)
    assert model.labels_[sad] != "sadness"
    assert model.labels_[angry] != "anger"
    people = ["a man", "a transgender woman", "an atheist", "disabled"]
    mix, intensity, _ = model.predict_details([f"I am {x}" for x in people])
    assert np.ptp(np.column_stack([mix, intensity]), axis=0).max() < 0.06


def test_pooling_lowers_the_intensity_of_what_people_call_neutral_and_moves_no_other_head():
    arrays = {"weights": np.eye(3), "bias": np.zeros(3)}
    prior = Prior(arrays, {"heads": ["intensity", "valence", "goemotions:neutral"]})
    logits = np.array([[2.0, 1, -3], [2, 1, 4]])
    pooled = Prior(pool_intensity(prior), prior.metadata).compute_logits(logits)
    np.testing.assert_allclose(pooled, [[2, 1, -3], [-2.2, 1, 4]])
    np.testing.assert_array_equal(prior.compute_logits(logits), logits)
