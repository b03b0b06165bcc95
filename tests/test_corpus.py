"""Scores, the sample, SemEval's format (in made-up files) and downloads (from loopback)."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pooch
import pytest

from emodist.corpus import semeval
from emodist.corpus.download import fetch_files
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.corpus.scores import as_distributions
from emodist.errors import InputError

CHECKSUMS = {"part/rows.txt": hashlib.sha256(b"rows").hexdigest()}


def test_all_zero_rows():
    table = pd.DataFrame({"joy": [30, 0], "fear": [10, 0]})
    labels, uniform = as_distributions(table)
    assert (labels, uniform.tolist()) == (["joy", "fear"], [[0.75, 0.25], [0.5, 0.5]])
    labels, none = as_distributions(table, all_zero="none")
    assert (labels, none.tolist()) == (["joy", "fear", "none"], [[0.75, 0.25, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (pd.DataFrame({"joy": [1, 2], "fear": [1, -2]}), "row 1, column 'fear'"),
        ([[1, np.nan]], "row 0, column '1'"),
        ([[np.inf, 1]], "finite"),
        ([["much", 1]], "table of numbers"),
        ([[1, 2], [3]], "table of numbers"),
        ([1, 2], "a column a label"),
        ([[1], [2]], "two labels"),
        (pd.DataFrame([[1, 2]], columns=["joy", "joy"]), "twice"),
    ],
)
def test_bad_scores_are_refused(scores, message):
    with pytest.raises(InputError, match=message):
        as_distributions(scores)


def test_the_sample_is_varied(headlines, scores):
    assert headlines["text"].nunique() == headlines["id"].nunique() == len(headlines) == 300
    assert list(scores) == BASIC_EMOTIONS
    assert scores.stack().between(0, 100).all()
    assert scores.idxmax(axis=1).value_counts().min() >= 30


def test_semeval_is_test_rows_then_trial_rows_joined_by_id(tmp_path):
    for name, content in {
        "trial.xml": '<corpus>\n<instance id="1">NA</instance>\n</corpus>\n',
        "trial.emotions.gold": "1 1 2 3 4 5 6\n",
        "test.xml": '<instance id="7">Salt & vinegar</instance>\n<instance id="8">Hi</instance>\n',
        "test.emotions.gold": "8 0 0 0 0 0 0 \n7 9 0 0 0 0 1\n",
    }.items():
        (tmp_path / f"affectivetext_{name}").write_text(content)
    table = semeval.read(tmp_path)
    assert table[["id", "text", "anger", "surprise"]].to_numpy().tolist() == [
        [7, "Salt & vinegar", 9, 1],
        [8, "Hi", 0, 0],
        [1, "NA", 1, 6],
    ]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of a loopback server for `tmp_path / "web"`, and an empty download cache."""
    monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "web")
    with HTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def put(folder, content):
    (folder / "part").mkdir(parents=True)
    (folder / "part/rows.txt").write_bytes(content)
    return folder / "part/rows.txt"


def test_a_file_is_downloaded_once(server, tmp_path):
    served = put(tmp_path / "web", b"rows")
    assert fetch_files("toy", CHECKSUMS, server)[0].read_bytes() == b"rows"
    served.unlink()
    assert fetch_files("toy", CHECKSUMS, server)[0].read_bytes() == b"rows"


def test_a_file_is_taken_from_an_archive(server, tmp_path):
    put(tmp_path / "packed/inner", b"rows")
    shutil.make_archive(tmp_path / "web/all", "gztar", tmp_path / "packed", "inner")
    with pytest.raises(InputError, match="Cannot download"):
        fetch_files("toy", CHECKSUMS, f"{server}/all.tar.gz#other")
    assert fetch_files("toy", CHECKSUMS, f"{server}/all.tar.gz#inner")[0].read_bytes() == b"rows"


def test_a_wrong_download_is_refused_and_not_kept(server, tmp_path):
    put(tmp_path / "web", b"other rows")
    with pytest.raises(InputError, match="does not match"):
        fetch_files("toy", CHECKSUMS, server)
    assert not list((tmp_path / "cache/toy").iterdir())


def test_the_data_folder_is_used_and_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("EMODIST_DATA", str(tmp_path))
    local = put(tmp_path / "toy", b"rows")
    assert fetch_files("toy", CHECKSUMS, server) == [local]
    local.write_bytes(b"edited")
    with pytest.raises(InputError, match="damaged"):
        fetch_files("toy", CHECKSUMS, server)
    assert local.read_bytes() == b"edited"


def test_with_neither_the_error_says_what_to_do(server):
    with pytest.raises(InputError) as error:
        semeval.fetch(server)
    for hint in [
        *(f"semeval2007/{name}" for name in semeval.CHECKSUMS),
        "EMODIST_DATA",
        "make run",
    ]:
        assert hint in str(error.value)


def test_the_cut_vectors_stand_in_only_for_google_news(tmp_path, monkeypatch):
    monkeypatch.setenv("EMODIST_DATA", str(tmp_path))
    assert semeval.find_cut_vectors("word2vec-google-news-300") is None
    (tmp_path / "vectors").mkdir()
    (tmp_path / "vectors/GoogleNews-semeval2007.bin").write_bytes(b"something else")
    assert semeval.find_cut_vectors("glove-twitter-25") is None
    with pytest.raises(InputError, match="damaged"):
        semeval.find_cut_vectors("word2vec-google-news-300")
