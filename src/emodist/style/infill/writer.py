"""A pretrained T5 that says which opinion word suits a blank, in a given style."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from emodist.batches import batch_by_size
from emodist.errors import InputError
from emodist.hardware import map_batches, mixed_precision
from emodist.style.infill.blanks import Blank
from emodist.style.infill.opinions import WORDS
from emodist.style.pretrained import freeze_on, load_pretrained, tokenize_texts
from emodist.style.words import fold_case
from emodist.text.lora import attach_lora
from emodist.text.record import Record

_LORA_RANK = 16  # a saved model opens only under the rank that it was trained with
_BLANK = "<extra_id_0>"
_NATS_PER_LATER_TOKEN = 1.5
_CHARACTERS_AT_ONCE = 1 << 12


class Writer:
    """Only the decoder learns: a LoRA update in each layer, and a vector for each label.

    A word is scored by its first token, so one step of the decoder scores them all.
    """

    def __init__(self, record: Record, labels: int, device: torch.device) -> None:
        self._tokenizer, self._t5, self.record = load_pretrained("AutoModelForSeq2SeqLM", record)
        self._vocabulary = self._tokenizer.get_vocab()
        if self._t5.config.model_type != "t5" or _BLANK not in self._vocabulary:
            raise InputError(f"The writer must be a T5 model, and {record.name!r} is not one.")
        self.device = device
        freeze_on(self._t5, device)

        layers = [x for x in self._t5.decoder.modules() if isinstance(x, nn.Linear)]
        self._styles = nn.Linear(labels, self._t5.config.d_model)
        for weights in self._styles.parameters():
            nn.init.zeros_(weights)
        self.learned = nn.ModuleList([self._styles, *(attach_lora(x, _LORA_RANK) for x in layers)])
        self.learned.to(device)

        ids, config = self._tokenize(WORDS), self._t5.config
        scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1
        self._output = self._t5.lm_head.weight[[x[0] for x in ids]] * scale
        self._bias = self._output.new_tensor([_NATS_PER_LATER_TOKEN * (1 - len(x)) for x in ids])

    def hash_sample(self) -> str:
        """Of a few weights: all that the earliest models of format 1 saved."""
        sample = self._t5.shared.weight[:8], self._t5.decoder.final_layer_norm.weight
        return sha256(b"".join(x.cpu().numpy().tobytes() for x in sample)).hexdigest()

    def list_common_words(self) -> list[str]:
        """Those that are one token, in lower case."""
        words = (token[1:] for token in self._vocabulary if token[0] == "\u2581")
        return [x for x in words if x.isascii() and x.isalpha() and x.islower() and len(x) > 1]

    def pool(self, texts: Sequence[str]) -> np.ndarray:
        """The sum of each text's token vectors, over the root of their number."""
        ids = self._tokenize([*map(fold_case, texts)], special=True)
        flat, sizes = (
            torch.tensor(x, device=self.device) for x in ([*chain(*ids)], [*map(len, ids)])
        )
        sums = functional.embedding_bag(
            flat, self._t5.shared.weight, sizes.cumsum(0) - sizes, mode="sum"
        )
        return (sums / sizes[:, None].sqrt()).cpu().numpy()

    def loss(self, blanks: Sequence[Blank], mixes: np.ndarray) -> Tensor:
        """The cross-entropy of the word that stood in each blank."""
        wanted = torch.tensor([WORDS.index(x.word) for x in blanks], device=self.device)
        return functional.cross_entropy(self._compute_logits(blanks, mixes), wanted)

    def score_words(self, blanks: Sequence[Blank], mixes: np.ndarray) -> np.ndarray:
        """The log-probability of each of `WORDS` in each blank: (blanks, words)."""
        scores = np.zeros((len(blanks), len(WORDS)), np.float32)

        def run(rows: np.ndarray) -> np.ndarray:
            with torch.no_grad(), mixed_precision(self.device):
                logits = self._compute_logits([blanks[row] for row in rows], mixes[rows])
            return logits.log_softmax(1).cpu().numpy()

        sizes = np.array([10 + len(blank.text) for blank in blanks], int)
        for rows, batch in map_batches(run, batch_by_size(sizes, _CHARACTERS_AT_ONCE)):
            scores[rows] = batch
        return scores

    def _compute_logits(self, blanks: Sequence[Blank], mixes: np.ndarray) -> Tensor:
        texts = [
            fold_case(x.text[: x.start] + x.lead + _BLANK + x.separator + x.text[x.end :])
            for x in blanks
        ]
        ids = pad_sequence([*map(torch.tensor, self._tokenize(texts, special=True))], True, -1)
        ids = ids.to(self.device)
        start = ids.new_tensor([[self._tokenizer.pad_token_id, self._vocabulary[_BLANK]]])
        # T5's embeddings are so large that steps of the usual size would barely move them.
        style = self._styles(self._output.new_tensor(mixes)) * self._t5.shared.weight[:99].std() * 2
        states = self._t5.decoder(
            inputs_embeds=self._t5.shared(start) + style[:, None],
            encoder_hidden_states=self._t5.encoder(ids.clamp(min=0), ids >= 0).last_hidden_state,
            encoder_attention_mask=ids >= 0,
            use_cache=False,
        ).last_hidden_state
        return (states[:, -1] @ self._output.T).float() + self._bias

    def _tokenize(self, texts: list[str], special: bool = False) -> list[list[int]]:
        return tokenize_texts(self._tokenizer, texts, special)
