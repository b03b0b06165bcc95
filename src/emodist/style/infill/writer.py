"""A pretrained T5 that fills a frame's blanks in a given style."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from emodist.batches import batch_by_size
from emodist.errors import InputError
from emodist.hardware import map_batches, mixed_precision
from emodist.style.infill.frames import Frame
from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.settings import LORA_RANK, MAX_BLANKS, SAMPLING_TEMPERATURE
from emodist.style.pretrained import freeze_on, load_pretrained, tokenize_texts
from emodist.style.words import fold_case
from emodist.text.lora import attach_lora
from emodist.text.record import Record

_MAX_TOKENS = 18  # of all the fills of one frame
_CHARACTERS_AT_ONCE = 1 << 14
_IGNORED = -100


class Filling(NamedTuple):
    fills: list[str]
    log_probability: float  # -inf if the last fill did not end


class Writer:
    """Only the decoder learns: a LoRA update in each layer, and a vector for each label.

    The encoder reads a frame, and never the style.
    """

    def __init__(self, record: Record, labels: int, device: torch.device) -> None:
        self._tokenizer, self._t5, self.record = load_pretrained("AutoModelForSeq2SeqLM", record)
        self._vocabulary = self._tokenizer.get_vocab()
        # One for each blank, for a new clause, and to end the last fill.
        self._sentinels = [f"<extra_id_{number}>" for number in range(MAX_BLANKS + 2)]
        if self._t5.config.model_type != "t5" or self._sentinels[-1] not in self._vocabulary:
            raise InputError(f"The writer must be a T5 model, and {record.name!r} is not one.")
        self.device = device
        freeze_on(self._t5, device)

        layers = [x for x in self._t5.decoder.modules() if isinstance(x, nn.Linear)]
        self._styles = nn.Linear(labels, self._t5.config.d_model)
        for weights in self._styles.parameters():
            nn.init.zeros_(weights)
        self.learned = nn.ModuleList([self._styles, *(attach_lora(x, LORA_RANK) for x in layers)])
        self.learned.to(device)

    def hash_sample(self) -> str:
        """Of a few weights: all that the earliest models of format 1 saved."""
        sample = self._t5.shared.weight[:8], self._t5.decoder.final_layer_norm.weight
        return sha256(b"".join(x.cpu().numpy().tobytes() for x in sample)).hexdigest()

    def list_common_words(self) -> list[str]:
        """Those that are one token, in lower case."""
        words = (token[1:] for token in self._vocabulary if token[0] == "\u2581")
        return [x for x in words if x.isascii() and x.isalpha() and x.islower() and len(x) > 1]

    def restrict(self, lexicon: Lexicon) -> None:
        """To the tokens of the lexicon's words, which also makes each step cheaper."""
        token_ids = self._tokenize(lexicon.words)
        sentinels = [self._vocabulary[sentinel] for sentinel in self._sentinels]
        tokens = sentinels + sorted(set(chain(*token_ids)) - {*self._tokenizer.all_special_ids})
        self._tokens = torch.tensor(tokens, device=self.device)
        self._output_index = {token: place for place, token in enumerate(tokens)}
        config = self._t5.config
        scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1
        self._output = self._t5.lm_head.weight[self._tokens] * scale
        effects = np.zeros((len(tokens), lexicon.effects.shape[1]), np.float32)
        for ids, effect in zip(token_ids, lexicon.effects, strict=True):
            if len(ids) == 1 and ids[0] in self._output_index:
                effects[self._output_index[ids[0]]] = effect
        self._effects = torch.tensor(effects, device=self.device)
        self._noise: dict[int, Tensor] = {}

    def pool_frames(self, frames: Sequence[Frame]) -> np.ndarray:
        """The sum of each frame's token vectors, over the root of their number."""
        ids = self._tokenize([fold_case(" ".join(frame.kept)) for frame in frames], special=True)
        flat, sizes = map(self._tokens.new_tensor, ([*chain(*ids)], [*map(len, ids)]))
        sums = functional.embedding_bag(
            flat, self._t5.shared.weight, sizes.cumsum(0) - sizes, mode="sum"
        )
        return (sums / sizes[:, None].sqrt()).cpu().numpy()

    @torch.no_grad()
    def _encode(self, frames: Sequence[Frame]) -> tuple[Tensor, Tensor]:
        """The encoder's states, (frames, tokens, width), and which of them are not padding."""
        texts = [
            self._join_with_sentinels([*map(fold_case, frame.kept)])[len(self._sentinels[0]) :]
            for frame in frames
        ]
        ids = pad_sequence([*map(torch.tensor, self._tokenize(texts, special=True))], True, -1)
        ids = ids.to(self.device)
        return self._t5.encoder(ids.clamp(min=0), ids >= 0).last_hidden_state, ids >= 0

    def loss(self, frames: Sequence[Frame], mixes: np.ndarray) -> Tensor:
        """Cross-entropy a token of what was removed."""
        answers = [
            "".join(
                f"{fold_case(x)}{sentinel}"
                for x, sentinel in zip(frame.removed, self._sentinels[1:], strict=False)
            )
            for frame in frames
        ]
        outputs = [
            [0, *(self._output_index[x] for x in ids if x in self._output_index)]
            for ids in self._tokenize(answers)
        ]
        wanted = pad_sequence([*map(torch.tensor, outputs)], True, _IGNORED).to(self.device)
        before, wanted = self._prepend_start(wanted[:, :-1].clamp(min=0)), wanted[:, 1:]
        states = self._decode(before, self._embed_styles(mixes), *self._encode(frames))[:, 1:]
        real = wanted != _IGNORED
        logits = states[real] @ self._output.T
        return functional.cross_entropy(logits, wanted[real], reduction="sum") / max(1, len(logits))

    def fill(
        self, frames: Sequence[Frame], mixes: np.ndarray, draws: Sequence[int], push: float
    ) -> list[list[Filling]]:
        """For each frame, a filling for each of `draws`.

        Draw 0 is the likeliest, and any other is a fixed sample. `push` favours the words whose
        effect is toward the frame's mix.
        """
        fillings: list[list[Filling]] = [[] for _ in frames]
        sizes = np.array([20 + len(frame.source) for frame in frames], int)

        def run(rows: np.ndarray) -> Iterator[Filling]:
            with torch.no_grad(), mixed_precision(self.device):
                return iter(self._fill([frames[row] for row in rows], mixes[rows], draws, push))

        batches = batch_by_size(sizes, _CHARACTERS_AT_ONCE // len(draws))
        for rows, batch in map_batches(run, batches):
            for row in rows:
                fillings[row] = list(islice(batch, len(draws)))
        return fillings

    def _fill(
        self, frames: Sequence[Frame], mixes: np.ndarray, draws: Sequence[int], push: float
    ) -> list[Filling]:
        from transformers import DynamicCache, EncoderDecoderCache

        def repeat(values: Tensor) -> Tensor:
            return values.repeat_interleave(len(draws), 0)

        context = [*map(repeat, (self._embed_styles(mixes), *self._encode(frames)))]
        blanks = repeat(self._tokens.new_tensor([len(frame.removed) for frame in frames]))
        toward = repeat(self._effects.new_tensor(push * mixes))
        noise = torch.stack([self._draw_noise(draw) for draw in draws], 1)
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        written = blanks.new_zeros(len(blanks), _MAX_TOKENS)
        done, totals = torch.zeros_like(blanks), torch.zeros(len(blanks), device=self.device)
        live = torch.arange(len(blanks), device=self.device)
        before, sentinels = (
            self._prepend_start(written[:, :1]),
            torch.arange(len(self._sentinels)).to(live),
        )
        for step in range(_MAX_TOKENS):
            logits = (self._decode(before, *context, cache=cache)[:, -1] @ self._output.T).float()
            logits[:, : len(sentinels)].masked_fill_(sentinels != done[live, None] + 1, -torch.inf)
            pushed = logits + toward[live] @ self._effects.T + noise[step, live % len(draws)]
            chosen = written[live, step] = pushed.argmax(1)
            totals[live] += logits.log_softmax(1).gather(1, chosen[:, None])[:, 0]
            done[live] += chosen < len(sentinels)
            if not len(going := (done[live] < blanks[live]).nonzero()[:, 0]):
                break
            if len(going) < len(live):
                cache.batch_select_indices(going)
                live, context = live[going], [x[going] for x in context]
            before = self._tokens[chosen[going, None]]
        totals[done < blanks] = -torch.inf
        results = zip(written.tolist(), blanks.tolist(), totals.tolist(), strict=True)
        return [
            Filling(self._detokenize(outputs, count), total) for outputs, count, total in results
        ]

    def _decode(
        self, ids: Tensor, style: Tensor, states: Tensor, real: Tensor, *, cache: object = None
    ) -> Tensor:
        return self._t5.decoder(
            inputs_embeds=self._t5.shared(ids) + style[:, None],
            encoder_hidden_states=states,
            encoder_attention_mask=real,
            cache=cache,
            use_cache=cache is not None,
        ).last_hidden_state

    def _embed_styles(self, mixes: np.ndarray) -> Tensor:
        # T5's embeddings are so large that steps of the usual size would barely move them.
        return self._styles(self._output.new_tensor(mixes)) * self._t5.shared.weight[:99].std() * 2

    def _prepend_start(self, outputs: Tensor) -> Tensor:
        return functional.pad(self._tokens[outputs], (1, 0), value=self._tokenizer.pad_token_id)

    def _draw_noise(self, draw: int) -> Tensor:
        """Gumbel noise: the same for every frame, so a text's rewrite ignores its neighbours."""
        if draw not in self._noise:
            noise = np.random.default_rng(draw).gumbel(size=(_MAX_TOKENS, len(self._tokens)))
            temperature = SAMPLING_TEMPERATURE if draw else 0
            self._noise[draw] = self._output.new_tensor(noise * temperature)
        return self._noise[draw]

    def _join_with_sentinels(self, parts: list[str]) -> str:
        return "".join(map("".join, zip(self._sentinels, parts, strict=False)))

    def _tokenize(self, texts: list[str], special: bool = False) -> list[list[int]]:
        return tokenize_texts(self._tokenizer, texts, special)

    def _detokenize(self, outputs: list[int], count: int) -> list[str]:
        fills: list[list[int]] = [[]]
        for place in outputs:
            if place < len(self._sentinels):
                fills.append([])
            else:
                fills[-1].append(int(self._tokens[place]))
        return [self._tokenizer.backend_tokenizer.decode(x).strip() for x in fills[:count]]
