"""The CUDA logic, on any machine: torch's answers and errors are imitated."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from project import ROOT
from tiny import make_language_model

from emodist import EDLMeta, InputError, StyleVAE, hardware
from emodist.baselines import import_method, make_estimator
from emodist.hardware import map_batches, pick_device
from emodist.meta.sentences import Sentences
from emodist.style.pretrained import LanguageModel
from emodist.style.vae.losses import VAELoss
from emodist.text import torch_encoder
from emodist.text.torch_encoder import SentenceEncoder

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def gpus(monkeypatch):
    def install(count, fault=None):
        def ones(size, device):
            if fault:
                raise torch.AcceleratorError(f"{fault}\nCUDA kernel errors might be...")
            return torch.tensor([1])

        monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch, "ones", ones)
        hardware._try_gpu.cache_clear()

    yield install
    hardware._try_gpu.cache_clear()


def run_out(*arguments, **options):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize(("count", "expected"), [(0, "cpu"), (1, "cuda")])
def test_auto_takes_cuda_when_there_is_one(gpus, count, expected):
    gpus(count)
    assert pick_device("auto").type == expected
    with pytest.raises(InputError, match="no such CUDA device"):
        pick_device("cuda:1")


def test_a_gpu_that_torch_cannot_run_is_passed_over_or_refused(gpus):
    gpus(1, NO_KERNEL)
    with pytest.warns(UserWarning, match=f"The CPU is used.*{NO_KERNEL}$"):
        assert pick_device("auto").type == "cpu"
    with pytest.raises(InputError, match=f"{NO_KERNEL}$"):
        pick_device("cuda")


def test_batches_are_halved_only_for_memory_and_stay_so():
    tried = []

    def double(rows, error="CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate"):
        tried.append(len(rows))
        if len(rows) > 2:
            raise RuntimeError(error)
        return 2 * rows

    batches = np.split(np.arange(15), [7])
    rows, results = map(np.concatenate, zip(*map_batches(double, batches), strict=True))
    assert (rows.tolist(), results.tolist()) == ([*range(15)], [*range(0, 30, 2)])
    assert tried == [7, 4, 2, 2, 2, 1, 2, 2, 2, 2]
    with pytest.raises(RuntimeError, match="a bug"):
        list(map_batches(lambda rows: double(rows, "a bug"), batches))


def test_a_small_gpu_gives_the_same_answers(tiny_encoder, texts, tmp_path):
    encoder = SentenceEncoder(tiny_encoder, device="cpu")
    reader = LanguageModel(make_language_model(tmp_path, ["fire"]), torch.device("cpu"))
    cases = [
        (encoder.model[0].auto_model, encoder.encode),
        (reader._model, lambda some: reader.negative_log_likelihood(some)[0]),
    ]
    for network, run in cases:
        expected, embedding = run(texts[:40]), network.get_input_embeddings()
        embedding.register_forward_pre_hook(lambda _, x: run_out() if len(x[0]) > 3 else None)
        np.testing.assert_allclose(run(texts[:40]), expected, rtol=0.01, atol=1e-5)
    encoder.model[0].auto_model.embeddings.register_forward_pre_hook(run_out)
    with pytest.raises(InputError, match="GPU ran out of memory"):
        encoder.encode(texts[:40])


def test_the_gpu_benchmark_runs_without_the_other_libraries():
    absent = (
        "annotated_types dvc emoji gensim icu4py onnx pooch py3langid pydantic tensorly".split()
    )
    script = f"import sys; sys.modules.update(dict.fromkeys({absent}))\n"
    script += "from benchmarks.gpu import main; main('toy')"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert output.count("differs by") == 6


def test_in_training_it_is_one_message(vectors, texts, scores, monkeypatch):
    monkeypatch.setattr(Sentences, "take", run_out)
    monkeypatch.setattr(VAELoss, "forward", run_out)
    cnn = import_method("edl_cnn")(vectors)
    for model in EDLMeta(vectors), cnn, import_method("edl_cnn_tuned")(cnn), StyleVAE(vectors):
        with pytest.raises(InputError, match="GPU ran out of memory"):
            model.fit(texts[:20], scores[:20])


@pytest.mark.parametrize("method", ["edl_meta", "edl_cnn", "edl_cnn_tuned", "bert", "aa_knn", None])
def test_the_device_reaches_word_vectors_and_features(method, texts, scores, monkeypatch):
    def report(device):
        raise LookupError(device)

    monkeypatch.setattr(torch_encoder, "pick_device", report)
    kind = import_method(method) if method else StyleVAE
    with pytest.raises(LookupError, match=r"^cpu$"):
        make_estimator(kind, {"device": lambda: "cpu"}).fit(texts[:20], scores[:20])
