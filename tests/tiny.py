"""Pretrained models that are small enough to make in a test, and always have the same weights; and
priors for them."""

from unittest.mock import patch

import numpy as np
import torch

from emodist import EmotionModel
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.text.encoding import load_tokenizer
from emodist.text.record import EncoderConfig, Record
from emodist.text.static import hash_vocabulary
from emodist.transfer.prior import Prior


def make_encoder(folder, words, seed=0, width=16, layers=1):
    from transformers import BertConfig, BertModel, BertTokenizer

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = BertTokenizer({word: i for i, word in enumerate(vocabulary)}, model_max_length=40)
    sizes = {"hidden_size": width, "intermediate_size": 16, "max_position_embeddings": 40}
    model = BertModel(
        BertConfig(
            vocab_size=len(vocabulary), num_hidden_layers=layers, num_attention_heads=2, **sizes
        )
    )
    return _saved(folder, model, tokenizer, seed)


def add_modules(encoder, pooling="mean", unit=False, window=40, prompt=None):
    """The files by which sentence-transformers knows how to run an encoder."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    first = modules.Transformer(encoder, max_seq_length=window)
    rest = [modules.Pooling(first.get_embedding_dimension(), pooling), modules.Normalize()]
    prompts = {"prompts": {"own": prompt}, "default_prompt_name": "own"} if prompt else {}
    model = SentenceTransformer(modules=[first, *rest[: 1 + unit]], device="cpu", **prompts)
    model.save(encoder, create_model_card=False)
    return encoder


def make_writer(folder, words, seed=0):
    from transformers import T5Config, T5ForConditionalGeneration

    tokenizer = _t5_tokenizer(words)
    sizes = {"d_model": 64, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    model = T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), **sizes))
    return _saved(folder, model, tokenizer, seed)


def make_language_model(folder, words):
    from transformers import GPT2Config, GPT2LMHeadModel

    tokenizer = _t5_tokenizer(words, bos_token="</s>")
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "bos_token_id": 1, "eos_token_id": 1}
    return _saved(
        folder, GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), **sizes)), tokenizer, 0, 0.1
    )


def _t5_tokenizer(words, **special):
    from transformers import T5Tokenizer

    pieces = ["<pad>", "</s>", "<unk>", *(f"\u2581{x}" for x in ["", *words]), *".,'"]
    pieces += [f"<extra_id_{number}>" for number in range(6)]
    return T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=6, **special)


def _saved(folder, model, tokenizer, seed, embeddings=1):
    for weights in model.parameters():
        if weights.ndim == 2:
            rng = np.random.RandomState([seed, *weights.shape])
            spread = embeddings if len(weights) == len(tokenizer) else 0.1
            weights.data = torch.tensor(rng.normal(0, spread, weights.shape), dtype=torch.float32)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def _prior(encoder, fingerprint, arrays, **about):
    heads = [*(f"six:{x}" for x in BASIC_EMOTIONS), "intensity"]
    weights = np.random.RandomState(0).normal(size=(len(heads), 16)).astype(np.float32)
    about |= {"encoder": encoder, "revision": None, "fingerprint": fingerprint, "heads": heads}
    arrays |= {"weights": weights, "bias": np.zeros(len(heads), np.float32)}
    return Prior(arrays, about | {"english_only": True})


def static_prior(encoder):
    tokenizer, rng = load_tokenizer(encoder, None), np.random.RandomState(0)
    count = tokenizer.get_vocab_size()
    arrays = {
        "tokens/vectors": rng.randint(-127, 128, (count, 16)).astype(np.int8),
        "tokens/scales": rng.uniform(0.01, 0.02, count).astype(np.float16),
        "tokens/weights": rng.uniform(0.1, 2, count).astype(np.float16),
    }
    return _prior(encoder, hash_vocabulary(tokenizer), arrays)


def calibrated_prior(encoder, texts, **reading):
    from emodist.text.torch_bert import TorchBert
    from emodist.transfer.build.calibration import calibrate

    rng, reading = np.random.RandomState(0), {"window": 40, "prompt": "", "unit": True} | reading
    adapter = {
        f"{part}/encoder.layer.0.output.dense": rng.normal(size=shape).astype(np.float16)
        for part, shape in [("up", (16, 2)), ("down", (2, 16))]
    }
    exact = TorchBert(Record(encoder, config=EncoderConfig(**reading)), adapter, "cpu")
    arrays = adapter | calibrate(exact, texts)
    return _prior(encoder, exact.record.fingerprint, arrays, reading=reading)


def fit_with(prior, texts, scores):
    with patch("emodist.transfer.backbone.read_preset", return_value=prior):
        return EmotionModel(device="cpu").fit(texts, scores)
