"""A sentence encoder from the model hub or a folder."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from tqdm import tqdm
from transformers.utils import logging

from emodist.errors import InputError
from emodist.hardware import chunks_by_size, pick_device

_TOKENS_AT_ONCE = {"cpu": 1 << 9, "cuda": 1 << 15}  # a CPU gains more from less padding
_TEXTS_AT_ONCE = 1 << 13  # tokenised and sorted by length together


class SentenceEncoder:
    def __init__(self, name: str, revision: str | None = None, device: str = "auto") -> None:
        logging.disable_progress_bar()  # of loading the weights; a download keeps its own
        where = str(pick_device(device))
        try:
            self.model = SentenceTransformer(name, revision=revision, device=where).float().eval()
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the sentence encoder {name!r}: {error}") from error
        self.prompt = "query: " if "e5-" in name.lower() else ""  # as E5's model card asks

    def fingerprint(self) -> str:
        """Of the weights alone: their names and order may change with a library's version."""
        digests = [
            hashlib.sha256(weights.detach().cpu().contiguous().numpy()).digest()
            for name, weights in self.model.named_parameters()
            if ".pooler." not in name  # unused, and random where a checkpoint lacks it
        ]
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()

    @torch.no_grad()
    def merge(self, adapter: Mapping[str, np.ndarray]) -> None:
        """Add `up/<layer> @ down/<layer>` to each layer's weights. It then costs nothing to run."""
        for name in [key.removeprefix("up/") for key in adapter if key.startswith("up/")]:
            weights = self.model[0].auto_model.get_submodule(name).weight
            weights.addmm_(*(weights.new_tensor(adapter[f"{x}/{name}"]) for x in ("up", "down")))

    def encode(self, texts: list[str]) -> np.ndarray:
        """A text that is longer than the window is read in equal pieces, which are averaged."""
        with tqdm(desc="Encoding", total=len(texts), unit="text", delay=3, leave=False) as bar:
            starts = range(0, len(texts), _TEXTS_AT_ONCE)
            return np.vstack([self._encode(texts[at : at + _TEXTS_AT_ONCE], bar) for at in starts])

    @torch.inference_mode()
    def _encode(self, texts: list[str], bar: tqdm) -> np.ndarray:
        owners, pieces, sizes = zip(*self._pieces(texts), strict=True)
        rows, lengths = np.array(owners), np.array(sizes)
        shares, device = 1 / np.bincount(rows)[rows], self.model.device
        batches = list(chunks_by_size(lengths, _TOKENS_AT_ONCE[device.type]))
        order, vectors = np.concatenate(batches), []
        for batch in batches:
            inputs = self.model.preprocess([pieces[i] for i in batch], prompt=self.prompt)
            inputs = {k: x.to(device) if torch.is_tensor(x) else x for k, x in inputs.items()}
            vectors.append(self.model(inputs)["sentence_embedding"].cpu().numpy())
            bar.update(round(shares[batch].sum()))
        found = np.zeros((len(texts), vectors[0].shape[1]), np.float32)
        np.add.at(found, rows[order], np.vstack(vectors) * shares[order, None].astype(np.float32))
        return found

    def _pieces(self, texts: list[str]) -> Iterator[tuple[int, str, int]]:
        """Each piece's row, its text, and about how many tokens it has."""
        # Room for the prompt, the special tokens, and a word that a cut tokenises anew.
        window = max(self.model.max_seq_length - 12, self.model.max_seq_length // 2)
        tokens = self.model.tokenizer(
            texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        for row, (text, spans) in enumerate(zip(texts, tokens["offset_mapping"], strict=True)):
            count = max(1, -(-len(spans) // window))
            cuts = [spans[len(spans) * i // count][0] for i in range(1, count)]
            for start, end in pairwise([0, *cuts, len(text)]):
                yield row, text[start:end], len(spans) // count + 4
