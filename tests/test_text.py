"""Tokens and word vectors."""

import bz2
import gzip
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer

from emodist.errors import InputError
from emodist.text.features import open_features
from emodist.text.tokens import MAX_TOKENS, split_words, tokenize
from emodist.text.vector_sources import DEFAULT_VECTORS, open_vectors

WORDS = ["fire", "naïve", "2007"]
MATRIX = np.random.default_rng(0).normal(size=(3, 4)).astype(np.float32)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don\u2019t go. It's 'late'!", "do n't go . it 's ' late ' !"),
        ("U.S. hip-hop, $1,000.50 at 9:30...", "u.s. hip-hop , $ 1,000.50 at 9:30 ..."),
        ("Dr. O'Neil vs. example.com", "dr. o'neil vs. example.com"),
        ("sad,angry.Tired", "sad , angry . tired"),
        ("nai\u0308ve Привет नमस्ते😀", "naïve привет नमस्ते 😀"),
    ],
)
def test_known_tokens(text, expected):
    assert split_words(text) == expected.split()


def test_tokens_are_treebank_tokens(texts):
    plain = [text for text in texts if '"' not in text]  # Treebank respells double quotes
    treebank = NLTKWordTokenizer().tokenize
    assert [split_words(text) for text in plain] == [treebank(text.lower()) for text in plain]


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_tokens_lose_nothing_but_space(text):
    assert "".join(split_words(text)) == "".join(text.lower().split())


def test_too_long_a_text_is_refused():
    assert tokenize(["a " * MAX_TOKENS]).lengths.tolist() == [MAX_TOKENS]
    with pytest.raises(InputError, match="513 tokens; the limit is 512"):
        tokenize(["a " * (MAX_TOKENS + 1)])


def save(path, binary=False, write_header=True):
    rows = [x.tobytes() if binary else " ".join(map(str, x)).encode() for x in MATRIX]
    content = b"".join(b"%s %s\n" % (x.encode(), row) for x, row in zip(WORDS, rows, strict=True))
    compress = {".gz": gzip.compress, ".bz2": bz2.compress}.get(path.suffix, bytes)
    path.write_bytes(compress(b"3 4\n" * write_header + content))
    return path


def assert_reads(source):
    found = open_vectors(source).lookup(["2007", "unknown", "naïve"])
    np.testing.assert_allclose(found, [MATRIX[2], np.zeros(4), MATRIX[1]], rtol=1e-6)


@pytest.mark.parametrize(
    "name", ["vectors.bin", "vectors.txt", "vectors.gz", "vectors.bz2", "vectors"]
)
@pytest.mark.parametrize("options", [{"binary": True}, {}, {"write_header": False}], ids=str)
def test_the_content_decides_the_format(tmp_path, name, options):
    assert_reads(save(tmp_path / name, **options))


def test_a_binary_file_of_many_blocks_without_line_ends(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(3000, 300)).astype("<f4")
    words = [f"w{row % 2999}" for row in range(3000)]  # the last repeats the first
    rows = (b"%s %s" % (x.encode(), row.tobytes()) for x, row in zip(words, matrix, strict=True))
    (tmp_path / "v.bin").write_bytes(b"3000 300\n" + b"".join(rows))
    found = open_vectors(tmp_path / "v.bin").lookup(words)
    np.testing.assert_array_equal(found, matrix[[*range(2999), 0]])


@pytest.mark.parametrize("options", [{"binary": True}, {}, {"write_header": False}], ids=str)
def test_what_gensim_writes_is_read(tmp_path, options):
    vectors = pytest.importorskip("gensim.models").KeyedVectors(4)
    vectors.add_vectors(WORDS, MATRIX)
    vectors.save_word2vec_format(str(tmp_path / "vectors"), **options)
    assert_reads(tmp_path / "vectors")


def test_windows_line_ends(tmp_path):
    path = save(tmp_path / "vectors.txt")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert_reads(path)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"id,text\n1,fire\n",
        b"5 2\nfire 1 2\n",
        b"a 1 2\nb 1 2 3\n",
        b"a 1 2\nb 1 nan\n",
        b"0 2\n",
        b"2 1\nfire \0\0\0\0tea \0\0",
        b"1 99999999999\nfire \0",
    ],
)
@pytest.mark.parametrize("suffix", [".txt", ".gz"])
def test_a_damaged_file_is_refused_by_name(tmp_path, content, suffix):
    path = tmp_path / f"damaged{suffix}"
    path.write_bytes(gzip.compress(content) if suffix == ".gz" else content)
    with pytest.raises(InputError, match=f"damaged{suffix}"):
        open_vectors(path)


@pytest.mark.parametrize("name", ["missing.bin", "vectors/missing.txt", "/no/such", "./missing"])
def test_a_missing_file_is_not_taken_for_a_model_name(name):
    with pytest.raises(InputError, match="does not exist"):
        open_vectors(name)


@pytest.fixture
def gensim_cache(tmp_path, monkeypatch):
    """The real downloader, with a catalogue and a filled cache in place of the network."""
    downloader = pytest.importorskip("gensim.downloader")
    (tmp_path / "tiny-4").mkdir()
    save(tmp_path / "tiny-4" / "tiny-4.gz", binary=True)
    catalogue = {"corpora": {}, "models": {"tiny-4": {"file_name": "tiny-4.gz"}}}
    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path))
    monkeypatch.setattr(downloader, "_load_info", lambda: catalogue)


def test_a_name_in_gensims_downloader(gensim_cache):
    assert_reads("tiny-4")
    with pytest.raises(InputError, match=r"'tiny-5'.*gensim"):
        open_vectors("tiny-5")


def test_a_token_cut_inside_a_character_loads_and_one_with_spaces_is_refused(tmp_path):
    (tmp_path / "cut.txt").write_bytes(b"caf\xc3 1 0\ntea 0 2\n")
    assert open_vectors(tmp_path / "cut.txt").lookup(["tea"]).tolist() == [[0, 2]]
    (tmp_path / "spaced.txt").write_bytes(b"tea 0 2\nat name 1 0\n")
    with pytest.raises(InputError, match=r"spaced\.txt"):
        open_vectors(tmp_path / "spaced.txt")


def test_a_folder_that_is_no_encoder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot load the sentence encoder"):
        open_vectors(tmp_path)


@pytest.mark.network
def test_encoder_vectors_have_meaning_and_do_not_depend_on_the_corpus():
    found = open_vectors(DEFAULT_VECTORS).lookup(["sad", "unhappy", "bicycle", ""])
    sad, unhappy, bicycle, blank = found
    assert sad @ unhappy > 2 * abs(sad @ bicycle)
    assert 2 < np.linalg.norm(sad) < 4
    assert not blank.any()
    elsewhere = open_vectors(DEFAULT_VECTORS).lookup(["antidisestablishmentarianism", "sad"])
    np.testing.assert_allclose(elsewhere[1], sad, atol=1e-4)


def test_without_gensim_what_needs_it_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(InputError, match="'glove-twitter-25' needs gensim"):
        open_vectors("glove-twitter-25")
    with pytest.raises(InputError, match="doc2vec needs gensim"):
        open_features("doc2vec", ["a text"])
