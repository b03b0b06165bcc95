"""Downloads and the cache, with the real client and a hub that exists only in this process."""

import re
import shutil
from hashlib import sha1
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import _tree_cache, constants, set_client_factory
from huggingface_hub.utils import httpx
from huggingface_hub.utils._http import default_client_factory
from tiny import add_modules, calibrated_prior, fit_with, make_encoder

from emodist import EmotionModel, InputError, load
from emodist.text.hub import CORE_FILES, REVISIONS
from emodist.text.torch_encoder import SentenceEncoder
from emodist.text.vector_sources import open_vectors
from emodist.transfer import backbone
from emodist.transfer.prior import PRESETS, read_preset

NAME, FIRST, SECOND = "sentence-transformers/tiny-v2", "a" * 40, "b" * 40
TEXTS = ["storm town", "fire night", "party night", "prize town"]


class Hub:
    def __init__(self, folder, cache):
        self.commits, self.main = {FIRST: folder}, FIRST
        self.snapshot = cache / f"models--{NAME.replace('/', '--')}/snapshots" / FIRST
        self.is_up, self.missing, self.requests = True, None, []

    def __call__(self, request):
        self.requests.append(path := request.url.path)
        if not self.is_up:
            raise httpx.ConnectError("no network")
        commit = next((x for x in self.commits if x in path), self.main)
        folder = self.commits[commit]
        files = [x.relative_to(folder).as_posix() for x in folder.rglob("*") if x.is_file()]
        if NAME not in path or Path(path).name == self.missing:
            return httpx.Response(403)
        if "/tree/" in path:
            entries = [{"type": "file", "path": x, "size": 1, "oid": "0" * 40} for x in files]
            return httpx.Response(200, json=entries)
        if path.startswith("/api/"):
            siblings = [{"rfilename": x} for x in files]
            return httpx.Response(200, json={"id": NAME, "sha": commit, "siblings": siblings})
        data = (folder / re.sub(r".*/resolve/\w+/", "", path)).read_bytes()
        headers = {"X-Repo-Commit": commit, "ETag": sha1(data).hexdigest()}
        return httpx.Response(200, headers=headers, content=data)

    def disconnect(self):
        self.is_up, self.requests = False, []
        backbone._load_encoder.cache_clear()

    def keep_only(self, *files):
        """As another program might have left the cache: with no list of the hub's files."""
        shutil.rmtree(self.snapshot.parents[1] / "trees")
        _tree_cache._IN_MEMORY_TREE_CACHE.clear()
        for file in self.snapshot.rglob("*.*"):
            if file.relative_to(self.snapshot).as_posix() not in files:
                file.unlink()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    add_modules(make_encoder(folder, " ".join(TEXTS).split()[::2]), unit=True, window=20)
    (folder / "pytorch_model.bin").write_text("a pickle")
    return folder


@pytest.fixture
def hub(source, tmp_path, monkeypatch):
    hub = Hub(shutil.copytree(source, tmp_path / "source"), tmp_path / "cache")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    set_client_factory(lambda: httpx.Client(transport=httpx.MockTransport(hub)))
    backbone._load_encoder.cache_clear()
    yield hub
    set_client_factory(default_client_factory)


def test_the_pinned_commits_are_those_of_the_priors():
    for about in (read_preset(x).metadata for x in PRESETS):
        assert REVISIONS[about["encoder"]] == about["revision"]


@pytest.mark.parametrize("cached", ["all", "core"])
def test_after_a_run_in_8_bits_torch_agrees_offline(hub, source, cached, tmp_path, monkeypatch):
    prior = calibrated_prior(str(source), TEXTS)
    prior.metadata.update(encoder=NAME, revision=FIRST)
    model = fit_with(prior, TEXTS, np.eye(4))
    model.save(tmp_path / "model")
    assert not (hub.snapshot / "pytorch_model.bin").exists()
    if cached == "core":
        hub.keep_only(*CORE_FILES)
    hub.disconnect()
    monkeypatch.setattr(backbone, "is_cpu", lambda device: False)
    texts = [*TEXTS, "storm " * 15 + "party " * 15]
    found = load(tmp_path / "model", device="cpu").backbone_.embed(texts)
    assert 0 < np.abs(found - model.backbone_.embed(texts)).max() < 0.01
    assert not hub.requests


@pytest.mark.parametrize("has_modules", [True, False])
def test_a_cached_encoder_asks_the_hub_nothing_and_needs_no_owner(hub, has_modules):
    if not has_modules:
        (hub.commits[FIRST] / "modules.json").unlink()
    expected = open_vectors(NAME).lookup(["storm"])
    hub.disconnect()
    np.testing.assert_array_equal(open_vectors("tiny-v2").lookup(["storm"]), expected)
    assert EmotionModel("tiny-v2").fit(TEXTS, np.eye(4)).predict(TEXTS).all()
    assert not hub.requests


def test_a_model_keeps_to_its_commit(hub, tmp_path):
    model = EmotionModel(NAME).fit(TEXTS, np.eye(4))
    model.save(tmp_path / "model")
    shutil.rmtree(tmp_path / "cache")
    hub.commits[SECOND] = Path(make_encoder(tmp_path / "newer", ["storm"], seed=1))
    hub.main = SECOND
    assert SentenceEncoder(NAME).record.revision == SECOND
    np.testing.assert_array_equal(load(tmp_path / "model").predict(TEXTS), model.predict(TEXTS))


@pytest.mark.parametrize("file", ["model.safetensors", "modules.json"])
def test_a_download_that_breaks_is_one_message_and_is_finished_later(hub, file):
    hub.missing = file
    with pytest.raises(InputError, match="its download failed"):
        SentenceEncoder(NAME)
    hub.disconnect()
    with pytest.raises(InputError, match=r"\A.*only part of it is cached.*no network\.\Z"):
        SentenceEncoder(NAME)
    assert len(hub.requests) == 1
    hub.is_up, hub.missing = True, None
    assert SentenceEncoder(NAME).record.config.unit


def test_a_cache_that_may_be_partial_is_never_used_in_silence(hub):
    SentenceEncoder(NAME)
    hub.keep_only(*CORE_FILES, "tokenizer_config.json")
    hub.disconnect()
    with pytest.warns(UserWarning, match="cannot confirm it is whole"):
        SentenceEncoder(NAME)
    (hub.snapshot / "tokenizer_config.json").unlink()
    with pytest.raises(InputError, match="only part of it is cached"):
        SentenceEncoder(NAME)


@pytest.mark.parametrize("file", CORE_FILES)
def test_a_damaged_file_in_the_cache_is_one_message(hub, source, file):
    prior = calibrated_prior(NAME, TEXTS)
    (hub.snapshot / file).write_bytes((source / file).read_bytes()[:50])
    for use in lambda: SentenceEncoder(NAME), lambda: fit_with(prior, TEXTS, np.eye(4)):
        with pytest.raises(InputError, match=r"\ACannot load.* delete .*models--.*\Z"):
            use()


def test_what_cannot_be_had_is_named(hub, tmp_path):
    (hub.commits[FIRST] / "model.safetensors").unlink()
    cases = {NAME: "safetensors", "a/b": "neither a folder nor", str(tmp_path / "x"): "no such"}
    for name, message in cases.items():
        with pytest.raises(InputError, match=message):
            SentenceEncoder(name)
