"""The encoders that run without torch, against the one that runs in it."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import rel_entr
from tiny import calibrated_prior, fit_with, make_encoder, static_prior

from emodist import EmotionModel, InputError, load
from emodist.text.encoding import load_tokenizer
from emodist.text.quantised import quantise
from emodist.text.static import StaticEncoder
from emodist.text.torch_encoder import SentenceEncoder
from emodist.transfer.backbone import Backbone
from emodist.transfer.build.distillation import distil, run_teacher
from emodist.transfer.prior import Prior


def in_torch(prior):
    encoder = SentenceEncoder(prior.metadata["encoder"], prior.metadata["revision"], "cpu")
    encoder.merge_lora(prior.arrays)
    return encoder.encode


def embedder(prior):
    return Backbone(prior.metadata["encoder"], prior, None, "cpu").embed


@given(arrays(np.float32, (3, 8), elements=st.floats(-4, 4, width=32)))
def test_no_pair_of_products_can_saturate_16_bits(weights):
    rounded, scales = quantise(weights)
    assert (np.abs(rounded * scales[:, None] - weights) <= 0.501 * scales[:, None]).all()
    assert 255 * np.abs(rounded.astype(int).reshape(3, 4, 2).sum(axis=2)).max() < 2**15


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
    taught = run_teacher(
        embedder(teacher), load_tokenizer(str(tmp_path), None), texts[:200], 100, 0
    )
    arrays = distil(taught, teacher, width=16, epochs=200, learning_rate=0.01, seed=0)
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
