"""A sentence encoder that is small enough to make in a test, and always has the same weights."""

import numpy as np
import torch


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
