"""The torch encoder beside `SentenceTransformer.encode` at its defaults, on CUDA if there is one.

The weights are random, in e5-small-v2's shape, so it needs no network. The argument counts texts.
"""

import sys
import tempfile

from transformers import BertConfig, BertModel, BertTokenizer

from benchmarks.common import synthetic, timed
from emodist.text.torch_encoder import SentenceEncoder


def main(count: str = "100000") -> None:
    texts = synthetic(int(count), mean_length=19).texts.tolist()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{n}" for n in range(20_000))]
    with tempfile.TemporaryDirectory(suffix="bert") as folder:
        BertModel(BertConfig(hidden_size=384, intermediate_size=1536)).save_pretrained(folder)
        BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(folder)
        encoder = SentenceEncoder(folder)
    encoder.encode(texts[: len(texts) // 20])  # the first call sets the device up
    ours, theirs = (timed(lambda x=x: x.encode(texts))[0] for x in (encoder, encoder.model))
    rates = f"{len(texts) / ours:,.0f} texts a second against {len(texts) / theirs:,.0f}"
    print(f"{encoder.model.device}: {rates}, {theirs / ours:.2f} times as many")


if __name__ == "__main__":
    main(*sys.argv[1:])
