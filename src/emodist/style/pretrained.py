"""Language models from the hub or a folder."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from emodist.batches import batch_by_size
from emodist.errors import InputError
from emodist.hardware import has_bfloat16, mixed_precision

DEFAULT_WRITER, DEFAULT_PROOFREADER = "google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M"
_REVISIONS = {
    DEFAULT_WRITER: "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    DEFAULT_PROOFREADER: "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
}
_TOKENS_AT_ONCE = {"cpu": 1 << 9, "cuda": 1 << 12}


def load_pretrained(kind: str, name: str) -> tuple[Any, Any]:
    """The tokeniser, and the float32 model of a `kind` in transformers. Never from a pickle."""
    import transformers

    transformers.logging.disable_progress_bar()  # of loading the weights; a download keeps its own
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=_REVISIONS.get(name))
        model = getattr(transformers, kind).from_pretrained(
            name,
            revision=_REVISIONS.get(name),
            dtype=torch.float32,
            use_safetensors=True,
            attn_implementation="eager",  # on texts this short, fused attention is the slower
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the language model {name!r}: {error}") from error
    return tokenizer, model


def freeze_on(model: Any, device: torch.device) -> Any:
    if has_bfloat16(device):  # or autocast would convert the frozen weights at every step
        for layer in model.base_model.modules():
            if isinstance(layer, nn.Linear) and layer is not model.get_output_embeddings():
                layer.bfloat16()
    return model.eval().requires_grad_(False).to(device)


class LanguageModel:
    def __init__(self, name: str, device: torch.device) -> None:
        self._tokenizer, model = load_pretrained("AutoModelForCausalLM", name)
        self._model, self._device = freeze_on(model, device), device
        if self._tokenizer.bos_token_id is None:
            raise InputError(f"The language model {name!r} has no token to start a text with.")

    @torch.no_grad()
    def negative_log_likelihood(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's, in nats and given only the start token; and its number of tokens."""
        token_ids = self._tokenizer(texts, add_special_tokens=False)["input_ids"]
        ids = [torch.tensor([self._tokenizer.bos_token_id, *x]) for x in token_ids]
        nats, lengths = np.zeros(len(texts)), np.array([*map(len, token_ids)])
        for rows in batch_by_size(lengths, _TOKENS_AT_ONCE[self._device.type]):
            # Padding comes last, where no real token sees it.
            batch = pad_sequence([ids[row] for row in rows], True, -100).to(self._device)
            with mixed_precision(self._device):
                logits = self._model(batch[:, :-1].clamp(min=0), use_cache=False).logits
                losses = nn.functional.cross_entropy(
                    logits.flatten(0, 1), batch[:, 1:].flatten(), reduction="none"
                )
            nats[rows] = losses.view(len(rows), -1).sum(1).cpu().numpy()
        return nats, lengths
