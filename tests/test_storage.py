"""Saved models: they come back whole, and nothing is lost on the way."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
import torch
from project import UNAVAILABLE
from tiny import calibrated_prior, fit_with, make_encoder, make_writer, static_prior

from emodist import EDLMeta, EmotionModel, InputError, load
from emodist.baselines import import_method
from emodist.files import atomic_write
from emodist.text.tokens import tokenize
from emodist.transfer import backbone

SAVED = Path(__file__).with_name("saved")
NAMES = sorted(x.parent.name for x in SAVED.glob("*/model.json"))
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


@pytest.fixture(scope="module")
def open_saved(tmp_path_factory):
    """Loads a folder of tests/saved, or a copy of one, with the pretrained parts that it needs."""
    encoder, writer = (
        x(tmp_path_factory.mktemp("part"), WORDS) for x in (make_encoder, make_writer)
    )
    needs = {
        "transfer": {"encoder": encoder},
        "style": {"encoder": encoder, "writer": writer},
    }

    def open_folder(folder):
        moved = {"vectors": encoder} if "meta" in folder.name and "e5" in folder.name else {}
        return load(folder, device="cpu", **needs.get(folder.name.split("-")[0], moved))

    return open_folder


@pytest.mark.parametrize("name", NAMES)
def test_a_model_from_an_earlier_release_gives_what_it_gave(name, open_saved, tmp_path):
    expected = json.loads((SAVED / name / "expected.json").read_text())
    open_saved(SAVED / name).save(tmp_path)
    for model in open_saved(SAVED / name), load(tmp_path, device="cpu"):
        texts = list(expected)
        found = np.hstack(model.encode(texts)) if name.startswith("style") else model.predict(texts)
        if name.startswith("transfer-3"):
            found = model.predict_frame(texts).select_dtypes(float)
        # Another CPU may round a number to the next of its 8 bits.
        tolerance = 5e-3 if "8" in name else 1e-4
        np.testing.assert_allclose(found, list(expected.values()), atol=tolerance)


def test_a_model_cleans_its_texts_only_if_it_was_fitted_so(open_saved, static_model, tmp_path):
    texts = ["storm night", "@party storm night https://t.co/prize"]
    open_saved(SAVED / "transfer-2-static").save(tmp_path)
    assert not np.allclose(*load(tmp_path).predict(texts))
    assert list(load(tmp_path).predict_frame(texts))[-2:] == ["uncertainty", "language"]
    np.testing.assert_allclose(*load(static_model).predict(texts))


def edit_metadata(source, target, change):
    file = shutil.copytree(source, target, dirs_exist_ok=True) / "model.json"
    change(metadata := json.loads(file.read_text()))
    file.write_text(json.dumps(metadata, indent=4), newline="\r\n")
    return target


@pytest.mark.parametrize("name", NAMES)
def test_an_edit_of_model_json_is_one_message(name, open_saved, tmp_path):
    changes = [
        lambda x: x["labels"].append("anger"),
        lambda x: x["labels"].pop(),
        lambda x: x.update(labels=["joy", "joy"]),
        lambda x: x.update(labels="ab"),
        lambda x: x.update(settings=[]),
        lambda x: x.update(arrays="../x"),
        lambda x: x.update(format_version=1 + x["format_version"] % 2),
    ]
    if "-1" not in name or name.startswith("style-"):  # these can tell which labels they had
        changes.append(lambda x: x.update(labels=["a", "b"]))
        changes += [lambda x: x["labels"].reverse()] * ("valence" not in name)  # it has one label
    if "-1" not in name:
        changes.append(lambda x: x["settings"].update(random_state=5))
    for change in changes:
        with pytest.raises(InputError, match="is damaged"):
            open_saved(edit_metadata(SAVED / name, tmp_path / name, change))
    assert open_saved(edit_metadata(SAVED / name, tmp_path / name, lambda x: None)).labels_


def test_every_fitted_model_survives_joblib(tiny_encoder, texts, scores, tmp_path, monkeypatch):
    monkeypatch.setattr(import_method("bert"), "source", tiny_encoder)
    unfitted = [EmotionModel(tiny_encoder), EDLMeta(tiny_encoder, filters=4, iterations=2)]
    unfitted += [import_method("edl_cnn")(tiny_encoder, epochs=1)]
    unfitted += [import_method(x)() for x in ("bert", "doc2vec") if x not in UNAVAILABLE]
    models = [x.fit(texts[:12], scores[:12]) for x in unfitted]
    for prior in static_prior(tiny_encoder), calibrated_prior(tiny_encoder, texts[:3]):
        models.append(fit_with(prior, texts[:12], scores[:12]))
    some = [*texts[10:15], "We won the cup \ud83d"]
    for model in models:
        expected = model.predict(some)
        joblib.dump(model, tmp_path / "model")
        np.testing.assert_allclose(joblib.load(tmp_path / "model").predict(some), expected, 1e-6)


def test_saves_and_loads_at_once(static_model, tmp_path):
    models = [load(static_model).set_params(random_state=seed) for seed in range(3)]
    models[0].save(tmp_path)

    def work(turn):
        return models[turn % 3].save(tmp_path) if turn % 2 else load(tmp_path).random_state

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(work, range(120))) <= {None, 0, 1, 2}
    assert load(tmp_path).labels_ == models[0].labels_
    assert sorted(x.suffix for x in tmp_path.iterdir()) == [".json", ".safetensors"]


def test_a_load_that_a_save_overtakes_gives_the_new_model(static_model, tmp_path, monkeypatch):
    saves, read = [load(static_model).set_params(random_state=7)], Path.read_bytes
    load(static_model).save(tmp_path)

    def save_first(path):
        if path.suffix == ".safetensors" and saves:
            saves.pop().save(tmp_path)
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", save_first)
    assert load(tmp_path).random_state == 7
    next(tmp_path.glob("arrays-*")).unlink()
    with pytest.raises(InputError, match="safetensors is missing"):
        load(tmp_path)


def test_a_killed_writers_files_go_and_a_live_ones_stay(static_model, tmp_path):
    script = """if True:
        import sys, pathlib
        from emodist.files import atomic_write, hold_lock
        folder = pathlib.Path(sys.argv[1])
        with hold_lock(folder / "model/.model"), atomic_write(folder / "model/model.json") as a:
            with atomic_write(folder / "killed.csv") as b:
                a.write_text("half"), b.write_text("half")
                print(flush=True), input()
    """

    def write_another():
        with atomic_write(tmp_path / "other.csv") as partial:
            partial.write_text("whole")
        return [x.read_text() for x in tmp_path.glob(".*")]

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as writer:
        writer.stdout.readline()
        assert "half" in write_another()
        writer.kill()
    assert write_another() == []
    load(static_model).save(tmp_path / "model")
    assert sorted(x.suffix for x in (tmp_path / "model").iterdir()) == [".json", ".safetensors"]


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
        ("*.json", lambda x: x.replace(b'_version": ', b'_version": 9'), "newer emodist"),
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
