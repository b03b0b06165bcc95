"""A language model from the hub or a folder."""

from typing import Any

import torch
from transformers import AutoTokenizer
from transformers.utils import logging

from emodist.errors import InputError


def load_pretrained(
    kind: Any, name: str, revision: str | None = None, **options: str
) -> tuple[Any, Any]:
    """The tokeniser, and the frozen model in float32. Never from a pickle."""
    logging.disable_progress_bar()  # of loading the weights; a download keeps its own
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        model = kind.from_pretrained(
            name, revision=revision, dtype=torch.float32, use_safetensors=True, **options
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the language model {name!r}: {error}") from error
    return tokenizer, model.eval().requires_grad_(False)
