"""An encoder gives one answer: in torch and without it, and wherever its files are."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from platformdirs import user_cache_path
from safetensors.numpy import save_file
from scipy.special import rel_entr
from tiny import add_modules, calibrated_prior, fit_with, make_encoder, static_prior

from emodist import EDLMeta, EmotionModel, InputError, load
from emodist.text import bert_graph
from emodist.text.bert_graph import quantise
from emodist.text.cleaning import clean_text
from emodist.text.encoding import load_tokenizer
from emodist.text.hub import CORE_FILES
from emodist.text.quantised import QuantisedBert
from emodist.text.record import PROBE_TEXT, QUANTISED_TOLERANCE, Record
from emodist.text.static import StaticEncoder, count_tokens, list_vocabulary
from emodist.text.torch_bert import TorchBert
from emodist.text.torch_encoder import SentenceEncoder
from emodist.transfer import backbone
from emodist.transfer.backbone import Backbone
from emodist.transfer.build.static_embeddings import distil
from emodist.transfer.build.teacher import Teacher
from emodist.transfer.prior import Prior


def in_torch(prior, device="cpu"):
    encoder = TorchBert(prior.record, prior.arrays, device)
    return lambda texts: prior.project(encoder.encode([*map(clean_text, texts)]))


def embedder(prior):
    return Backbone(prior.metadata["encoder"], prior, None, "cpu").embed


@given(arrays(np.float32, (3, 8), elements=st.floats(-4, 4, width=32)))
def test_no_pair_of_products_can_saturate_16_bits(weights):
    rounded, scales = quantise(weights)
    assert (np.abs(rounded * scales[:, None] - weights) <= 0.501 * scales[:, None]).all()
    assert 255 * np.abs(rounded.astype(int).reshape(3, 4, 2).sum(axis=2)).max() < 2**15


def test_torch_runs_a_prior_as_sentence_transformers_does(tiny_encoder, texts):
    prior = calibrated_prior(tiny_encoder, texts[:10], prompt="fire ")
    plain = SentenceEncoder.from_record(prior.record, "cpu")
    plain.merge_lora(prior.arrays)
    some = [*texts[:40], " ".join(texts[:9]), "", texts[0]]
    found = TorchBert(prior.record, prior.arrays, "cpu").encode(some)
    np.testing.assert_allclose(found, plain.encode(some), atol=1e-5)


def test_upper_layers_are_left_out(texts, tmp_path):
    folder = make_encoder(tmp_path, ["fire", "storm"], layers=3)
    prior, text = calibrated_prior(folder, texts[:3], layers=2, unit=False), "fire storm storm"
    encoder = TorchBert(prior.record, prior.arrays, "cpu")
    first, second = encoder.model.encoder.layer
    states = encoder.model.embeddings(torch.tensor([encoder.tokenizer.encode(text).ids]))
    expected = second(first(states)).mean(1)
    np.testing.assert_allclose(encoder.encode([text, "fire " * 9])[:1], expected, atol=1e-5)
    np.testing.assert_allclose(embedder(prior)([text]), expected, atol=0.05)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_half_precision_on_a_gpu_is_close_to_the_cpu(tiny_encoder, texts):
    prior = calibrated_prior(tiny_encoder, texts[:10])
    assert 0 < np.abs(in_torch(prior, "cuda")(texts) - in_torch(prior)(texts)).max() < 0.005


def test_a_graph_is_built_once_and_again_if_it_is_damaged_or_differs(copy, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(
        bert_graph, "build_bert_graph", build := Mock(wraps=bert_graph.build_bert_graph)
    )
    prior = calibrated_prior(str(folder := copy("own")), ["fire"])

    def run():
        return QuantisedBert(prior.record, prior.arrays).encode(["fire storm"]).tolist()

    with ThreadPoolExecutor(2) as pool:
        expected, other = pool.map(lambda _: run(), range(2))
    build.reset_mock()
    assert (other, run(), build.call_count) == (expected, expected, 0)
    (graph,) = user_cache_path("emodist").iterdir()
    whole = graph.read_bytes()
    for damaged in b"", whole[:-9], whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]:
        graph.write_bytes(damaged)
        build.reset_mock()
        assert (run(), run(), build.call_count) == (expected, expected, 1)
    prior.arrays["up/encoder.layer.0.output.dense"] *= 2
    assert run() != expected
    shutil.rmtree(graph.parent)
    graph.parent.touch()  # a cache that cannot be written
    assert run() != expected
    make_encoder(folder, ["fire"], seed=1)
    with pytest.raises(InputError, match="other weights"):
        run()


def test_8_bits_are_close_to_torch_and_the_same_in_any_batch(tiny_encoder, texts):
    prior, some = calibrated_prior(tiny_encoder, texts[:10]), [*texts, " ".join(texts[:9]), "\0"]
    found = embedder(prior)(some)
    assert 1e-4 < np.abs(found - in_torch(prior)(some)).max() < 0.03
    np.testing.assert_allclose(
        [embedder(prior)([x])[0] for x in some[-20:]], found[-20:], atol=1e-6
    )


def test_a_static_vector_is_its_tokens_weighted_mean(tiny_encoder, texts):
    prior, some = static_prior(tiny_encoder), [*texts[:5], "fire " * 500, "\0"]
    table = prior.arrays["tokens/vectors"] * prior.arrays["tokens/scales"].astype(float)[:, None]
    weights = prior.arrays["tokens/weights"].astype(float)
    ids = [load_tokenizer(tiny_encoder, None).encode(text).ids for text in some]
    expected = [np.average(table[each], axis=0, weights=weights[each]) for each in ids]
    np.testing.assert_allclose(embedder(prior)(some), expected, atol=1e-4)


def test_distilling_recovers_a_static_teacher(tmp_path):
    words = [a + b for a in "abcde" for b in "fghij"]
    teacher, rng = static_prior(make_encoder(tmp_path, words)), np.random.default_rng(0)
    texts = [" ".join(row) for row in rng.choice(words, (300, 6))]
    tokenizer, embed = load_tokenizer(str(tmp_path), None), embedder(teacher)
    taught = Teacher.summarise(teacher, embed(texts[:200]), np.arange(200), 16)
    counts, alone = count_tokens(tokenizer, texts[:200]), embed(list_vocabulary(tokenizer))
    arrays = distil(taught, counts, alone, width=16, epochs=200, learning_rate=0.01, seed=0)
    found = Prior(arrays, {}).apply_heads(
        StaticEncoder(str(tmp_path), None, arrays).encode(texts[200:])
    )
    assert np.abs(found - teacher.apply_heads(embedder(teacher)(texts[200:]))).mean() < 0.01


@pytest.mark.parametrize("kind", [static_prior, lambda folder: calibrated_prior(folder, ["fire"])])
def test_a_model_refuses_another_encoder(kind, tiny_encoder, texts, scores, tmp_path):
    fit_with(kind(tiny_encoder), texts[:9], scores[:9]).save(tmp_path / "model")
    other = make_encoder(tmp_path / "other", ["fire"])
    for encoder, message in (other, "other weights"), (tmp_path, "Cannot load"):
        with pytest.raises(InputError, match=message):
            load(tmp_path / "model", encoder=encoder, device="cpu").predict(["fire"])


MODELS = {"encoder": EmotionModel, "vectors": lambda x: EDLMeta(x, filters=4, iterations=2)}


def change_json(file, change):
    file.write_text(json.dumps(change(json.loads(file.read_text()))))


@pytest.fixture
def copy(tiny_encoder, tmp_path):
    return lambda name: shutil.copytree(tiny_encoder, tmp_path / name)


def test_the_prompt_comes_from_the_files_and_not_the_name(copy):
    folders = [copy(name) for name in ("e5-small", "card", "own")]
    for folder in folders[1:]:
        (folder / "README.md").write_text('# Each input text should start with "query: " or "pa')
    add_modules(str(folders[2]), prompt="fire: ")
    *others, own = (SentenceEncoder(str(x)) for x in folders)
    assert [x.prompt for x in [*others, own]] == ["", "query: ", "fire: "]
    np.testing.assert_allclose(own.encode(["storm"])[0], own.model.encode("storm"), atol=1e-6)


def test_a_copy_without_its_tokeniser_is_refused(copy):
    folder = copy("partial")
    (folder / "tokenizer.json").unlink()
    with pytest.raises(InputError, match="tokeniser's files are missing"):
        SentenceEncoder(str(folder))


def test_a_long_prompt_cuts_no_text_short(copy):
    encoder = SentenceEncoder(add_modules(str(copy("own")), prompt="fire " * 15))
    first, second = encoder.encode(["storm " * 27 + x for x in ("police", "town")])
    assert np.abs(first - second).max() > 0.01


@pytest.mark.parametrize("part", MODELS)
def test_a_model_runs_its_encoder_as_it_did_in_fit(part, copy, texts, scores, tmp_path):
    settings = {"pooling": "max", "unit": True, "window": 20, "prompt": "fire: "}
    bare, full = copy("e5-bare"), add_modules(str(copy("full")), **settings)
    some = [*texts[20:30], " ".join(texts[:3])]
    for first, later in (full, bare), (bare, full):
        model = MODELS[part](first).fit(texts[:20], scores[:20])
        model.save(tmp_path / "model")
        back = load(tmp_path / "model", **{part: later})
        np.testing.assert_array_equal(back.predict(some), model.predict(some))


@pytest.mark.parametrize("part", MODELS)
def test_the_same_weights_with_another_tokeniser_are_refused(part, texts, scores, tmp_path):
    make_encoder(folder := tmp_path / "encoder", ["oh", "no", "lost", "it", "fire"])
    MODELS[part](folder).fit(texts[:20], scores[:20]).save(tmp_path / "model")
    change_json(folder / "tokenizer_config.json", lambda x: x | {"do_lower_case": False})
    with pytest.raises(InputError, match="gives other answers"):
        load(tmp_path / "model").predict(["fire"])


def test_static_embeddings_in_model2vecs_layout(tiny_encoder, texts, scores, tmp_path):
    (folder := tmp_path / "static").mkdir()
    tokenizer = load_tokenizer(tiny_encoder, None)
    table = np.random.default_rng(0).normal(size=(tokenizer.get_vocab_size(), 8)).astype("float16")
    some = ["storm", "storm " * 600 + "police " * 300]
    means = [table[tokenizer.encode(x).ids[1:-1]].astype(float).mean(axis=0) for x in some]
    tokenizer.enable_truncation(512)
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"embeddings": table}, folder / "model.safetensors")
    modules = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for i, (path, kind) in enumerate([(".", "StaticEmbedding"), ("1_Normalize", "Normalize")])
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    found = SentenceEncoder(str(folder)).encode(some)
    np.testing.assert_allclose(found, means / np.linalg.norm(means, axis=1)[:, None], atol=1e-4)
    for make in MODELS.values():
        make(folder).fit(texts[:20], scores[:20]).save(tmp_path / "model")
        assert load(tmp_path / "model").predict(["\0"]).sum() == pytest.approx(1)


def test_half_an_emoji_is_read_as_an_unknown_character(tiny_encoder, texts):
    priors = static_prior(tiny_encoder), calibrated_prior(tiny_encoder, texts[:3])
    for encode in SentenceEncoder(tiny_encoder).encode, *map(embedder, priors):
        np.testing.assert_array_equal(encode(["fire \ud83d"]), encode(["fire \ufffd"]))


@pytest.mark.network
def test_e5_from_its_three_files_under_any_name(texts, tmp_path, monkeypatch):
    model = EmotionModel.pretrained(device="cpu")
    model.save(tmp_path / "model")
    record = model.backbone_.export()
    (folder := tmp_path / "copy").mkdir()
    for file in CORE_FILES:
        (folder / file).symlink_to(
            hf_hub_download(record["name"], file, revision=record["revision"])
        )
    assert SentenceEncoder(str(folder), device="cpu").prompt == "query: "

    monkeypatch.setattr(backbone, "is_cpu", lambda device: False)
    exact = load(tmp_path / "model", encoder=folder, device="cpu")
    assert 0 < rel_entr(exact.predict(texts[:20]), model.predict(texts[:20])).sum(1).mean() < 0.001

    prior = exact.backbone_.prior
    for change in {"prompt": "query: "}, {"layers": 6}, {"unit": False}:
        changed = prior.record._replace(config=prior.record.config._replace(**change))
        (output,) = TorchBert(changed, prior.arrays, "cpu").encode([PROBE_TEXT])
        with pytest.raises(InputError, match="gives other answers"):
            Record.parse(record).check_output("encoder", output, QUANTISED_TOLERANCE)


@pytest.mark.network
def test_the_default_encoder_loses_next_to_nothing_in_8_bits(texts):
    model = EmotionModel.pretrained(device="cpu")
    found, alone = model.predict(texts[:100]), [model.predict([x])[0] for x in texts[:10]]
    np.testing.assert_allclose(alone, found[:10], atol=1e-4)
    exact = model.set_params(features=in_torch(model.backbone_.prior)).predict(texts[:100])
    assert 0 < rel_entr(exact, found).sum(axis=1).mean() < 0.001


@pytest.mark.network
def test_on_a_cpu_torch_is_not_imported_and_telemetry_is_off_before_onnx_runtime_is():
    script = """if True:
        import os, sys
        os.environ.pop("ORT_DISABLE_TELEMETRY", None)
        def watch(event, arguments):
            if event == "import" and arguments[0] == "onnxruntime":
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        sys.addaudithook(watch)
        from emodist.cli.main import main
        main(["predict", "-", "--device", "cpu"])
        assert "onnxruntime" in sys.modules and "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], input=b"I am so glad\n", check=True)
