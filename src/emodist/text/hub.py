"""An encoder's own files, for the encoders that run without torch."""

from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from emodist.errors import InputError


def file_of(encoder: str, revision: str | None, name: str) -> Path:
    """From a folder or the hub. A file at a fixed commit is read offline once it is cached."""
    try:
        if Path(encoder).is_dir():
            return (Path(encoder) / name).resolve(strict=True)
        return Path(hf_hub_download(encoder, name, revision=revision))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the sentence encoder {encoder!r}: {error}") from error


def tokenizer_of(encoder: str, revision: str | None) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(file_of(encoder, revision, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
