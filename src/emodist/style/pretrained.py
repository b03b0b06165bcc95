"""Language models from the hub or a folder."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from emodist.batches import batch_by_size
from emodist.corpus.surrogates import replace_surrogates
from emodist.errors import InputError
from emodist.hardware import has_bfloat16, map_batches, mixed_precision
from emodist.text.hub import CORE_FILES, open_snapshot, require_vocabulary
from emodist.text.record import PROBE_TEXT, Record, hash_weights

DEFAULT_WRITER, DEFAULT_PROOFREADER = "google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M"
_TOKENS_AT_ONCE = {"cpu": 1 << 9, "cuda": 1 << 12}
_RECORDED_LOGITS = 64


def load_pretrained(auto_class: str, record: Record) -> tuple[Any, Any, Record]:
    """The tokeniser, the float32 model, and its whole record, if it agrees with the one given."""
    import transformers

    transformers.logging.disable_progress_bar()  # of loading the weights; a download keeps its own
    kind, files = "language model", [*CORE_FILES, "tokenizer_config.json"]
    with open_snapshot(kind, record.name, record.revision, files) as (folder, commit):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        require_vocabulary(tokenizer)
        model = getattr(transformers, auto_class).from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,  # never a pickle
            attn_implementation="eager",  # on texts this short, fused attention is the slower
        )
        record = record.check_weights(kind, _hash_model(model))
        record = record.check_output(kind, _run_probe(tokenizer, model))
    return tokenizer, model, record._replace(revision=commit)


def _hash_model(model: Any) -> str:
    # Whether T5 lists its tied embeddings again may change with a version of transformers.
    tied = {"embed_tokens", "lm_head"} if hasattr(model, "shared") else set()
    weights = ((name, x.detach().numpy()) for name, x in model.named_parameters())
    return hash_weights((name, x) for name, x in weights if tied.isdisjoint(name.split(".")))


@torch.no_grad()
def _run_probe(tokenizer: Any, model: Any) -> np.ndarray:
    """Some of the logits. It runs on the CPU in float32, whatever the model is then used in."""
    ids = torch.tensor(tokenize_texts(tokenizer, [PROBE_TEXT], special=True))
    decoder = {"decoder_input_ids": ids} if model.config.is_encoder_decoder else {}
    logits = model(ids, **decoder, use_cache=False).logits[0].mean(0)
    return (logits - logits.mean())[:: -(-len(logits) // _RECORDED_LOGITS)].numpy()


def tokenize_texts(tokenizer: Any, texts: list[str], special: bool = False) -> list[list[int]]:
    return tokenizer([*map(replace_surrogates, texts)], add_special_tokens=special)["input_ids"]


def freeze_on(model: Any, device: torch.device) -> Any:
    if has_bfloat16(device):  # or autocast would convert the frozen weights at every step
        for layer in model.base_model.modules():
            if isinstance(layer, nn.Linear) and layer is not model.get_output_embeddings():
                layer.bfloat16()
    return model.eval().requires_grad_(False).to(device)


class LanguageModel:
    def __init__(self, source: str | Record, device: torch.device) -> None:
        record = source if isinstance(source, Record) else Record(source)
        self._tokenizer, model, self.record = load_pretrained("AutoModelForCausalLM", record)
        self._model, self._device = freeze_on(model, device), device
        if self._tokenizer.bos_token_id is None:
            raise InputError(
                f"The language model {record.name!r} has no token to start a text with."
            )

    @torch.no_grad()
    def negative_log_likelihood(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's, in nats and given only the start token; and its number of tokens."""
        token_ids = tokenize_texts(self._tokenizer, texts)
        ids = [torch.tensor([self._tokenizer.bos_token_id, *x]) for x in token_ids]
        nats, lengths = np.zeros(len(texts)), np.array([*map(len, token_ids)])

        def run(rows: np.ndarray) -> np.ndarray:
            # Padding comes last, where no real token sees it.
            batch = pad_sequence([ids[row] for row in rows], True, -100).to(self._device)
            with mixed_precision(self._device):
                logits = self._model(batch[:, :-1].clamp(min=0), use_cache=False).logits
                losses = nn.functional.cross_entropy(
                    logits.flatten(0, 1), batch[:, 1:].flatten(), reduction="none"
                )
            return losses.view(len(rows), -1).sum(1).cpu().numpy()

        batches = batch_by_size(lengths, _TOKENS_AT_ONCE[self._device.type])
        for rows, sums in map_batches(run, batches):
            nats[rows] = sums
        return nats, lengths
