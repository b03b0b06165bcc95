"""`predict` on large inputs: in parts, interrupted, from a folder, and on a full disk."""

import errno
import io
import os
import resource
import shutil
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emodist import load
from emodist.batches import batch_in_order
from emodist.cli.main import main
from emodist.corpus.output import FORMATS, write_parts, write_table
from emodist.corpus.reading import open_table, read_table
from emodist.corpus.source import Lines
from emodist.scoring.scorer import Scorer
from emodist.scoring.workspace import open_workspace
from emodist.transfer.backbone import Backbone


@pytest.fixture
def predict(tmp_path, monkeypatch, capsys, static_model, headlines):
    """The command, in parts of about ten rows. It returns what was printed and encoded."""
    monkeypatch.chdir(tmp_path)
    for module in "batches", "corpus.reading":
        monkeypatch.setattr(f"emodist.{module}.CHARACTERS_AT_ONCE", 500)
    shutil.copytree(static_model, "model")
    headlines[["id", "text"]][:100].to_csv("pile.csv", index=False)
    embed = Backbone.embed

    def run(arguments, fault=None):
        encoded = []

        def counting(self, texts):
            if fault and len(encoded) > 40:
                raise fault
            encoded.extend(texts)
            return embed(self, texts)

        monkeypatch.setattr(Backbone, "embed", counting)
        main(["predict", "--model", "model", *arguments.split()])
        return capsys.readouterr(), encoded

    return run


def visible():
    return sorted(x.name for x in Path().iterdir() if x.name[0] != ".")


@given(st.lists(st.integers(0, 1 << 21), max_size=12), st.integers(1, 5))
def test_batches_keep_every_item_and_their_bounds(sizes, most):
    found = list(batch_in_order(sizes, most, int))
    assert [x for batch in found for x in batch] == sizes
    assert all(0 < len(batch) <= most and sum(batch[:-1]) < 1 << 21 for batch in found)


@pytest.mark.parametrize("suffix", FORMATS)
def test_parts_give_what_python_gives_in_every_format(predict, suffix, texts):
    some = [*texts[:40], "", *texts[:3], "café " + texts[7]]
    write_table(pd.DataFrame({"id": range(45), "text": some}), Path(f"in{suffix}"))
    _, encoded = predict(f"in{suffix} -o out{suffix}")
    assert len(encoded) == 41  # no repeat, even from an earlier part
    found, expected = read_table(f"out{suffix}"), load("model").predict(some)
    assert (found.get_strings("id"), found.get_strings("text")) == (list(map(str, range(45))), some)
    shares = [
        [float(x or 0) for x in found.get_strings(name)] for name in found.cells.filter(like="p_")
    ]
    np.testing.assert_allclose(np.transpose(shares), expected, atol=1e-7)
    assert not list(Path().glob(".*"))


def test_what_a_format_must_know_first_may_come_last(tmp_path):
    first = {"text": ["a"], "mixed": [1], "late": [None], "wider": [1]}
    last = {"text": ["é"], "mixed": ["x"], "late": [2], "wider": [0.5]}
    parts = [pd.DataFrame(x, dtype=object) for x in (first, last)]
    for name in "a.csv", "a.parquet":
        write_parts(iter(parts), iter(parts), tmp_path / name)
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbftext,")
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pydict() == {
        "text": ["a", "é"],
        "mixed": ["1", "x"],
        "late": [None, 2],
        "wider": [1, 0.5],
    }


def test_a_key_that_only_a_late_record_has_is_in_every_part(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n\n{"text": "b", "note": 1}\n')
    parts = [x.cells for x in open_table(str(tmp_path / "a.jsonl")).read_parts(1)]
    assert [(list(x), list(x.index)) for x in parts] == [(["text", "note"], [n]) for n in (1, 2)]


@pytest.mark.parametrize("padding", range(3))
@pytest.mark.parametrize(
    ("encoding", "text"),
    [("utf-8", "今天很高兴"), ("cp1252", "a naïve café"), ("utf-16", "so glad 😀")],
)
def test_the_encoding_is_found_far_into_a_file(tmp_path, monkeypatch, encoding, text, padding):
    monkeypatch.setattr("emodist.corpus.source._BLOCK", 1000)
    lines = ["x" * (5000 + padding), *[text] * 500]
    (tmp_path / "a.txt").write_bytes("\n".join(lines).encode(encoding))
    assert read_table(str(tmp_path / "a.txt")).get_strings("text") == lines


def test_a_named_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["one\ntwo\n"], daemon=True).start()
    assert read_table(str(pipe)).get_strings("text") == ["one", "two"]


@pytest.mark.parametrize(
    ("last", "output", "message"),
    [
        ("1,a,b", "out.csv", "row 102 has 3 cells"),
        ("1," + "a" * 1_000_001, "out.csv", "the limit is 1,000,000"),
        ("1," + "a" * 40_000, "out.xlsx", "too long for a workbook"),
    ],
    ids=["cells", "text", "workbook"],
)
def test_a_fault_in_the_last_row_is_found_before_any_scoring(predict, last, output, message):
    with Path("pile.csv").open("a") as file:
        file.write(last)
    with pytest.raises(SystemExit, match=message):
        predict(f"pile.csv -o {output}", fault=AssertionError())
    assert sorted(x.name for x in Path().iterdir()) == ["model", "pile.csv"]


def test_language_is_judged_over_the_whole_input(predict, texts):
    spanish = [f"Estoy muy triste por la noticia {n}" for n in range(30)]
    Path("some.txt").write_text("\n".join(spanish + texts[:40]))
    (out, err), _ = predict("some.txt")
    assert err.count("warning") == 1
    assert "30 of 70 texts are in a language that the encoder does not read (es)" in err
    assert pd.read_csv(io.StringIO(out))["dominant"].isna().tolist() == [True] * 30 + [False] * 40
    Path("most.txt").write_text("\n".join(texts[:20] + spanish))
    with pytest.raises(SystemExit, match="30 of 50 texts are in a language"):
        predict("most.txt")


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_an_interrupted_run_leaves_the_old_output_and_goes_on(predict, fault, output):
    Path(output).write_text("old")
    with pytest.raises(SystemExit, match=r"130|error: .*No space left"):
        predict(f"pile.csv -o {output}", fault)
    assert Path(output).read_text() == "old"
    assert {x.suffix for x in Path(f".{output}.partial").iterdir()} <= {".npy", ""}
    (_, err), encoded = predict(f"pile.csv -o {output}")
    assert "Going on" in err
    assert 40 < len(encoded) < 60
    predict(f"pile.csv -o whole-{output}")
    assert read_table(output).cells.equals(read_table(f"whole-{output}").cells)
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("change", ["text", "model"])
def test_scores_are_not_kept_for_another_text_or_model(predict, change, texts):
    with pytest.raises(SystemExit):
        predict("pile.csv -o out.csv", KeyboardInterrupt())
    if change == "text":
        Path("pile.csv").write_text(Path("pile.csv").read_text().replace(texts[0], texts[200]))
    else:
        model = load("model")
        model.head_ = model.head_._replace(offsets=np.arange(6.0))
        model.save("model")
    predict("pile.csv -o out.csv")
    predict("pile.csv -o whole.csv")
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".txt"])
def test_an_input_that_is_rewritten_meanwhile_gives_no_output(predict, monkeypatch, suffix, texts):
    def write(count):
        if suffix == ".txt":
            return Path("in.txt").write_text("\n".join(texts[:count]))
        write_table(pd.DataFrame({"text": texts[:count]}), Path(f"new{suffix}"))
        return Path(f"in{suffix}").write_bytes(Path(f"new{suffix}").read_bytes())

    write(200)
    score = Scorer.__call__
    monkeypatch.setattr(Scorer, "__call__", lambda *x: (write(20), score(*x))[1])
    with pytest.raises(SystemExit, match="changed while it was being read"):
        predict(f"in{suffix} -o out.csv")
    assert not Path("out.csv").exists()


def test_a_folder_of_compressed_files_is_mirrored_unpacked(predict):
    Path("in").mkdir()
    pd.read_csv("pile.csv").to_csv("in/a.csv.gz", index=False)
    predict("in -o out")
    assert len(pd.read_csv("out/a.csv")) == 100


def test_two_runs_do_not_share_an_output(predict):
    with pytest.raises(SystemExit, match="Another run"), open_workspace(Path("out.csv")):
        predict("pile.csv -o out.csv")


def test_a_folder_goes_to_a_folder_or_to_one_file(predict):
    pile = pd.read_csv("pile.csv", dtype=str)
    Path("in/year=2").mkdir(parents=True)
    pile[:30].to_csv("in/a.csv", index=False)
    pile[30:][["text", "id"]].to_parquet("in/year=2/a.parquet")
    for name in "_SUCCESS", ".hidden.csv", "notes.md", "empty.csv":
        Path("in", name).touch()
    with pytest.raises(SystemExit):
        predict("in -o out", KeyboardInterrupt())
    assert visible() == ["in", "model", "pile.csv"]
    (_, err), _ = predict("in -o out")
    assert "another kind: 2, such as in/empty.csv" in err
    whole = predict("pile.csv")[0].out
    joined = pd.read_csv(io.StringIO(predict("in")[0].out), dtype={"year": str})
    assert joined.pop("year").fillna("").tolist() == [""] * 30 + ["2"] * 70
    assert joined.equals(pd.read_csv(io.StringIO(whole)))
    assert len(pd.read_csv(io.StringIO(predict("in --where year=2")[0].out))) == 70
    assert "year" not in pd.read_parquet("out/year=2/a.parquet")
    found = pd.concat([pd.read_csv("out/a.csv"), pd.read_parquet("out/year=2/a.parquet")])
    expected = pd.read_csv(io.StringIO(whole))
    assert found["text"].tolist() == expected["text"].tolist()
    np.testing.assert_allclose(found["p_joy"], expected["p_joy"])

    pile.assign(more=1).to_csv("in/b.csv", index=False)
    for output, message in [
        ("out", "not an empty folder"),
        ("in/scored", "inside the input"),
        ("one.csv", "other columns"),
    ]:
        with pytest.raises(SystemExit, match=message):
            predict(f"in -o {output}")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_memory_does_not_grow_with_the_rows(predict, monkeypatch, suffix):
    monkeypatch.setattr("emodist.batches.CHARACTERS_AT_ONCE", 100_000)
    monkeypatch.setattr("emodist.corpus.source._BLOCK", 1000)
    monkeypatch.setattr("emodist.scoring.scorer._CACHED_TEXTS", 100)
    monkeypatch.setattr("emodist.scoring.survey.SAMPLED_TEXTS", 100)

    def measure_peak(count):
        rows = pd.DataFrame({"text": [f"the fire {n}" for n in range(count)], "x": "a" * 2000})
        write_table(rows, Path(f"in{suffix}"))
        tracemalloc.start()
        main(["predict", f"in{suffix}", "--model", "model", "-o", f"out{suffix}"])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    measure_peak(1)  # it does the imports
    allowed = measure_peak(600) + 1_000_000  # the rows below are 6 MB
    # The peak is the whole process's, where any table may happen to be resized during one run.
    assert any(measure_peak(3000) < allowed for _ in range(3))


@pytest.mark.parametrize("output", [".csv", ".parquet", ".xlsx"])
@pytest.mark.parametrize("columns", [["text"], ["id", "text"]])
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet"])
def test_a_file_is_parsed_twice(predict, monkeypatch, headlines, suffix, columns, output):
    write_table(headlines[columns][:60], Path(f"in{suffix}"))
    parsed, lines, batches = [], Lines.__iter__, pyarrow.parquet.ParquetFile.iter_batches

    def count_whole_readings(read):
        def reading(*arguments):
            yield from read(*arguments)
            parsed.append(arguments)

        return reading

    monkeypatch.setattr(Lines, "__iter__", count_whole_readings(lines))
    monkeypatch.setattr(pyarrow.parquet.ParquetFile, "iter_batches", count_whole_readings(batches))
    monkeypatch.setattr("emodist.corpus.grid._SAMPLED_ROWS", 10)
    predict(f"in{suffix} -o out{output}")
    assert len(parsed) == 2


@pytest.mark.parametrize(
    ("name", "first", "last", "column"),
    [
        ("in.jsonl", '{"text": "the fire"}\n' * 80, '{"text": "a", "late": "é"}', "late"),
        ("in.csv", "text,\n" + "the fire,\n" * 80, "a,é", ""),
        ("in.tsv", "id\ttext\n" + '1\t"the fire"\n' * 80, '2\t"é', "text"),
    ],
    ids=["key", "column", "quoting"],
)
def test_what_only_the_last_row_shows_of_a_table_is_heeded(predict, name, first, last, column):
    Path(name).write_text(first + last, "utf-8")
    for output in "out.csv", "out.parquet":
        predict(f"{name} -o {output}")
        found = read_table(output).get_strings(column)
        assert (len(found), found[-1][-1]) == (81, "é")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_several_processes_give_what_one_gives(predict, monkeypatch):
    alone, _ = predict("pile.csv")
    monkeypatch.setattr("emodist.scoring.workers._ROWS_FOR_PROCESSES", 1)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    shared, encoded_here = predict("pile.csv")
    assert (shared.out, encoded_here) == (alone.out, [])


def test_scoring_imports_nothing_that_only_fitting_needs(static_model):
    script = "import sys, emodist.cli.main as x; x.main(); print(*sys.modules, file=sys.stderr)"
    arguments = [sys.executable, "-c", script, "predict", "-", "--model", static_model]
    ended = subprocess.run(arguments, input="the fire", capture_output=True, text=True, check=True)
    assert "emodist.scoring.stream" in (modules := ended.stderr.split())
    assert {"sklearn", "torch", "pydantic", "onnx"}.isdisjoint(modules)


def command(model, *arguments):
    return [sys.executable, "-m", "emodist", "predict", "--model", model, *arguments]


def test_a_closed_pipe_and_a_full_disk_end_cleanly(static_model, tmp_path):
    (many := tmp_path / "many.txt").write_text("the fire\n" * 5000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command(static_model, many), **pipes) as process:
        assert process.stdout.readline().startswith(b"text,p_")
        process.stdout.close()
        assert (len(process.stderr.readlines()), process.wait()) == (1, 141)
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(command(static_model, many), stdout=full, stderr=subprocess.PIPE)
    assert ended.returncode == 1
    assert ended.stderr.splitlines()[1:] == [b"error: [Errno 28] No space left on device"]


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_a_write_that_the_system_refuses_ends_cleanly(predict, suffix):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        with pytest.raises(SystemExit, match=r"error: .*File too large"):
            predict(f"pile.csv -o out{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert visible() == ["model", "pile.csv"]
