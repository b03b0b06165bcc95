"""Built ONNX graphs, kept in the user's cache so that a command starts at once."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from zlib import crc32

from platformdirs import user_cache_path

from emodist.files import atomic_write
from emodist.text.bert import Arrays
from emodist.text.record import Record

_KEPT_GRAPHS = 8  # the newest
_BUILDERS = "bert.py", "bert_graph.py", "lora.py"


def fetch_graph(folder: Path, record: Record, prior: Arrays, build: Callable[[], bytes]) -> bytes:
    """A graph that is absent or damaged is built. A cache that cannot be written is passed over."""
    path = user_cache_path("emodist") / "graphs" / f"{_hash_inputs(folder, record, prior)}.graph"
    with suppress(OSError), path.open("rb", buffering=0) as file:
        checksum, graph = file.read(4), file.read()
        if graph and checksum == crc32(graph).to_bytes(4):
            return graph
    graph = build()
    with suppress(OSError):
        with atomic_write(path) as partial:
            partial.write_bytes(crc32(graph).to_bytes(4) + graph)
        for old in sorted(path.parent.glob("*.graph"), key=_get_age)[_KEPT_GRAPHS:]:
            old.unlink()
    return graph


def _hash_inputs(folder: Path, record: Record, prior: Arrays) -> str:
    """The encoder's weights count by their file's size and time: reading them is what is slow."""
    weights = (folder / "model.safetensors").resolve()
    status = weights.stat()
    about = weights, status.st_size, status.st_mtime_ns, record.fingerprint, record.config
    digest = sha256(repr(about).encode())
    for file in folder / "config.json", *map(Path(__file__).with_name, _BUILDERS):
        digest.update(file.read_bytes())
    for name in sorted(prior):
        digest.update(name.encode() + prior[name].tobytes())
    return digest.hexdigest()


def _get_age(path: Path) -> int:
    return -path.stat().st_mtime_ns
