"""Saved models: they come back whole, and nothing is lost on the way."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from tiny import make_encoder, make_writer

from emodist import EDLMeta, EmotionModel, InputError, load
from emodist.files import atomic_write
from emodist.stages.artifacts import write_output
from emodist.text.tokens import tokenize
from emodist.transfer import backbone

SAVED = Path(__file__).with_name("saved")
WORDS = ["storm", "fire", "party", "prize", "town", "night"]


@pytest.fixture(params=["transfer", "edl_meta"])
def model(request, tiny_encoder, vectors, texts, scores):
    meta = EDLMeta(vectors, filters=4, iterations=5)
    chosen = EmotionModel(tiny_encoder) if request.param == "transfer" else meta
    return chosen.fit(texts[:20], scores[:20], texts[20:30])


def test_it_comes_back_the_same_and_can_be_saved_again(model, texts, tmp_path):
    model.save(tmp_path / "a/model")
    load(tmp_path / "a/model").save(tmp_path / "b")
    back = load(tmp_path / "b")
    assert (type(back), back.labels_) == (type(model), model.labels_)
    np.testing.assert_allclose(back.predict(texts[20:60]), model.predict(texts[20:60]), atol=1e-7)


@pytest.mark.parametrize("name", sorted(x.parent.name for x in SAVED.glob("*/model.json")))
def test_a_model_from_an_earlier_release_gives_what_it_gave(name, tmp_path):
    needs = {
        "transfer": {"encoder": make_encoder},
        "style": {"encoder": make_encoder, "writer": make_writer},
    }
    moved = {x: make(tmp_path / x, WORDS) for x, make in needs.get(name.split("-")[0], {}).items()}
    expected = json.loads((SAVED / name / "expected.json").read_text())
    model, texts = load(SAVED / name, device="cpu", **moved), list(expected)
    found = np.hstack(model.encode(texts)) if name.startswith("style") else model.predict(texts)
    # Another CPU may round a number to the next of its 8 bits.
    np.testing.assert_allclose(found, list(expected.values()), atol=5e-3 if "8" in name else 1e-4)


def test_a_model_from_a_gpu_loads_anywhere(model, texts, scores, tmp_path):
    if torch.cuda.is_available():
        model.set_params(device="cuda").fit(texts[:20], scores[:20])
    expected = model.predict(texts[:5])
    model.set_params(device="cuda:7").save(tmp_path)
    np.testing.assert_allclose(load(tmp_path).predict(texts[:5]), expected, atol=1e-4)
    np.testing.assert_allclose(load(tmp_path, device="cpu").predict(texts[:5]), expected, atol=1e-4)


@pytest.mark.parametrize("file", ["thesis.txt", "model.json"])
def test_a_folder_that_is_no_model_is_left_alone(model, tmp_path, file):
    (tmp_path / file).write_text("{}")
    for target in tmp_path, tmp_path / file:
        with pytest.raises(InputError, match="not an emodist model"):
            model.save(target)
    assert [(x.name, x.read_text()) for x in tmp_path.iterdir()] == [(file, "{}")]


def test_a_save_that_fails_leaves_the_old_model(model, texts, scores, tmp_path, monkeypatch):
    model.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    old, write = model.predict(texts[:5]), Path.write_bytes

    def fill_the_disk(path, data):
        write(path, data[:9] if "model.json" in path.name else data)
        if "model.json" in path.name:
            raise OSError("disk full")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        patch.setattr(Path, "write_bytes", fill_the_disk)
        model.fit(texts[20:40], scores[20:40]).save(tmp_path)
    np.testing.assert_allclose(load(tmp_path).predict(texts[:5]), old, atol=1e-7)
    model.save(tmp_path)
    assert sorted(x.suffix for x in tmp_path.iterdir()) == [".json", ".safetensors", ".txt"]


@pytest.mark.parametrize(
    ("pattern", "change", "message"),
    [
        ("*.json", lambda x: x[:50], "missing or damaged"),
        ("*.json", lambda x: x.replace(b'"labels"', b'"lapels"'), "damaged"),
        ("*.json", lambda x: x.replace(b'version": 2', b'version": 99'), "newer emodist"),
        ("*.safetensors", lambda x: x[:-1] + bytes([x[-1] ^ 1]), "damaged"),
    ],
)
def test_damage_is_named(model, tmp_path, pattern, change, message):
    model.save(tmp_path)
    (file,) = tmp_path.glob(pattern)
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_it_holds_no_text_and_refuses_other_weights(tiny_encoder, texts, scores, tmp_path):
    EmotionModel(tiny_encoder).fit(texts[:20], scores[:20]).save(tmp_path / "model")
    saved = b"".join(file.read_bytes() for file in (tmp_path / "model").iterdir())
    assert not any(text[:12].encode() in saved for text in texts[:20])
    moved = shutil.copytree(tiny_encoder, tmp_path / "moved")
    assert load(tmp_path / "model", encoder=moved).predict(["fire"]).sum() == pytest.approx(1)
    other = make_encoder(tmp_path / "other", tokenize(texts).words, seed=1)
    with pytest.raises(InputError, match="other weights"):
        load(tmp_path / "model", encoder=other).predict(["fire"])


def test_edl_meta_refuses_other_vectors(tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text("a 1 0\nb 0 1\nc 1 1\n")
    EDLMeta(file, iterations=2).fit(["a b", "b c", "c a"], np.eye(3)).save(tmp_path / "model")
    file.write_text("a 1 0\nb 0 2\nc 1 1\n")
    with pytest.raises(InputError, match="other word vectors"):
        load(tmp_path / "model")


@pytest.mark.network
def test_it_outlives_the_shipped_prior(texts, scores, tmp_path, monkeypatch):
    model = EmotionModel().fit(texts[:12], scores[:12])
    model.save(tmp_path)
    monkeypatch.delattr(backbone, "read_preset")
    for found, expected in zip(
        load(tmp_path).predict_details(texts[:20]), model.predict_details(texts[:20]), strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("as_folder", [False, True])
def test_a_write_that_is_cut_short_leaves_the_old_output(tmp_path, as_folder):
    def write(text, fails=False):
        with atomic_write(tmp_path / "result") as partial:
            if as_folder:
                partial.mkdir()
            (partial / text if as_folder else partial).write_text(text)
            if fails:
                raise OSError("disk full")

    def contents():
        return [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]

    write("old")
    with pytest.raises(OSError, match="full"):
        write("half", fails=True)
    assert contents() == ["old"]
    write("new")
    assert contents() == ["new"]


def test_a_stage_clears_away_what_a_killed_run_left(tmp_path):
    (tmp_path / ".result.1.partial").mkdir()
    with write_output(tmp_path / "result") as partial:
        partial.write_text("whole")
    assert [path.name for path in tmp_path.iterdir()] == ["result"]
