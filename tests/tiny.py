"""A sentence encoder that is small enough to make in a test, and always has the same weights; and
priors for it."""

from unittest.mock import patch

import numpy as np
import torch

from emodist import EmotionModel
from emodist.text.hub import tokenizer_of
from emodist.text.static import vocabulary_fingerprint
from emodist.transfer.emotions import SIX
from emodist.transfer.prior import Prior


def make_encoder(folder, words, seed=0):
    from transformers import BertConfig, BertModel, BertTokenizer

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = BertTokenizer({word: i for i, word in enumerate(vocabulary)}, model_max_length=40)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 40}
    model = BertModel(
        BertConfig(vocab_size=len(vocabulary), num_hidden_layers=1, num_attention_heads=2, **sizes)
    )
    for weights in model.parameters():
        if weights.ndim == 2:
            rng = np.random.RandomState([seed, *weights.shape])
            spread = 1 if len(weights) == len(vocabulary) else 0.1
            weights.data = torch.tensor(rng.normal(0, spread, weights.shape), dtype=torch.float32)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def _prior(encoder, fingerprint, arrays, **about):
    heads = [*(f"six:{x}" for x in SIX), "intensity"]
    weights = np.random.RandomState(0).normal(size=(len(heads), 16)).astype(np.float32)
    about |= {"encoder": encoder, "revision": None, "fingerprint": fingerprint, "heads": heads}
    arrays |= {"weights": weights, "bias": np.zeros(len(heads), np.float32)}
    return Prior(arrays, about | {"english_only": True})


def static_prior(encoder):
    tokenizer, rng = tokenizer_of(encoder, None), np.random.RandomState(0)
    count = tokenizer.get_vocab_size()
    arrays = {
        "tokens/vectors": rng.randint(-127, 128, (count, 16)).astype(np.int8),
        "tokens/scales": rng.uniform(0.01, 0.02, count).astype(np.float16),
        "tokens/weights": rng.uniform(0.1, 2, count).astype(np.float16),
    }
    return _prior(encoder, vocabulary_fingerprint(tokenizer), arrays)


def calibrated_prior(encoder, texts):
    from emodist.text.encoder import SentenceEncoder
    from emodist.transfer.calibration import calibrate

    exact, rng = SentenceEncoder(encoder), np.random.RandomState(0)
    adapter = {
        f"{part}/encoder.layer.0.output.dense": rng.normal(size=shape).astype(np.float16)
        for part, shape in [("up", (16, 2)), ("down", (2, 16))]
    }
    fingerprint = exact.fingerprint()
    exact.merge(adapter)
    inputs, reading = calibrate(exact, texts)
    return _prior(encoder, fingerprint, adapter | inputs, reading=reading)


def fit_with(prior, texts, scores):
    with patch("emodist.transfer.backbone._shipped", return_value=prior):
        return EmotionModel(device="cpu").fit(texts, scores)
