"""Checksummed files, from the folder in `EMODIST_DATA` or else from the web."""

import io
import os
import tarfile
from collections.abc import Mapping
from pathlib import Path

import pooch

from emodist.errors import InputError


def find_local_copy(name: str, sha256: str) -> Path | None:
    """The file `name` under `EMODIST_DATA`, if it is there. That folder is only ever read."""
    folder = os.environ.get("EMODIST_DATA")
    if not folder or not (path := Path(folder).expanduser() / name).is_file():
        return None
    if pooch.file_hash(str(path)) != sha256:
        raise InputError(f"{path} is damaged or another version: its SHA-256 should be {sha256}.")
    return path


def fetch_files(corpus: str, checksums: Mapping[str, str], url: str) -> list[Path]:
    """Where each of a corpus's files lies on this machine. Downloads are kept in a user cache.

    `url` is their folder's. One within a tar archive is written `archive#folder`.
    """

    def download(name: str) -> Path:
        cache = pooch.os_cache("emodist") / corpus
        address = f"{url.rstrip('/')}/{name}"
        how = {"downloader": _download_member if "#" in url else None}
        try:
            return Path(pooch.retrieve(address, checksums[name], Path(name).name, cache, **how))
        # requests' errors; a wrong checksum; a member that is missing; a damaged archive
        except (OSError, ValueError, KeyError, tarfile.TarError) as error:
            files = "".join(f"  {corpus}/{name}\n" for name in checksums)
            raise InputError(
                f"Cannot download {address}: {error}\n\n"
                "Put these files in a folder, and set EMODIST_DATA to it "
                f"(it is {os.environ.get('EMODIST_DATA') or 'not set'}):\n{files}\n"
                "Or run the bundled sample, which needs no corpus: make run"
            ) from error

    return [
        find_local_copy(f"{corpus}/{name}", sha) or download(name)
        for name, sha in checksums.items()
    ]


def _download_member(address: str, target: str, _: object) -> None:
    url, member = address.split("#")
    pooch.HTTPDownloader()(url, packed := io.BytesIO(), None)
    packed.seek(0)
    with tarfile.open(fileobj=packed) as archive:
        Path(target).write_bytes((archive.extractfile(member) or io.BytesIO()).read())
