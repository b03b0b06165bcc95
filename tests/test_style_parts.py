"""The pieces of the style models, against known values and plain oracles."""

import tarfile

import numpy as np
import pandas as pd
import pytest
import torch
from nltk.translate.bleu_score import corpus_bleu

from emodist import InputError
from emodist.corpus import unify
from emodist.corpus.tables import Table
from emodist.report.style import tabulate_transfer
from emodist.schedules import kl_annealing_factor
from emodist.style import corpora, metrics
from emodist.style.erasure import ContentEraser
from emodist.style.infill.lexicon import Lexicon
from emodist.style.metrics import measure_decoded_words, run_probes
from emodist.style.muon import orthogonalise
from emodist.style.target import parse_target
from emodist.style.vae.data import BatchSampler, Vocabulary
from emodist.style.vae.losses import compute_kl_from_prior, compute_mmd, compute_sampled_softmax


@pytest.mark.parametrize(
    ("to", "mix"),
    [
        ("joy", [0, 1, 0]),
        (" JOY ", [0, 1, 0]),
        ("joy,anger", [0.5, 0.5, 0]),
        ("joy=0.7,surprise=0.3", [0, 0.7, 0.3]),
        ("joy=0,7, surprise=0,3", [0, 0.7, 0.3]),
        ("joy = 70%; surprise = 30%", [0, 0.7, 0.3]),
        ({"anger": 1, "joy": 3}, [0.25, 0.75, 0]),
    ],
)
def test_a_target_as_users_type_it(to, mix):
    assert parse_target(to, ["anger", "joy", "surprise"]).tolist() == pytest.approx(mix)


@pytest.mark.parametrize(
    "to", ["", "fear", "joy=0", "joy=-1", "joy=nan", "joy=inf", "joy=1,joy=2", "joy=1,anger", 3]
)
def test_an_unclear_target_is_refused(to):
    with pytest.raises(InputError):
        parse_target(to, ["anger", "joy"])


def test_the_lexicon_finds_the_words_that_carry_the_style():
    texts = [f"{x} {y}" for x in ("good", "bad") for y in ("tea", "rain", "Oslo")] * 30
    styles = np.array([[1, -1] if "good" in x else [-1, 1] for x in texts], float)
    alone = {"good": 1, "bad": -1, "grim": -1}

    def style_of(words):
        return np.outer([alone.get(x, 0) for x in words], [1, -1])

    lexicon = Lexicon.fit(texts, styles, ["grim"], style_of)
    signs = dict(zip(lexicon.words, np.sign(lexicon.effects[:, 0].round(1)), strict=True))
    assert signs == alone | {"i": 0, "rain": 0, "tea": 0}


def test_the_eraser_takes_the_label_and_leaves_the_rest():
    rng = np.random.default_rng(0)
    labels, vectors = rng.integers(2, size=600), rng.normal(size=(600, 40))
    bag_of_words = (vectors[:, 1] > 0).astype(int)
    vectors[:, 0] += 6 * labels
    erased = ContentEraser.fit(vectors[:400], np.eye(2)[labels[:400]], 0)(vectors)

    def found(x, y):
        return run_probes(x[:400], y[:400], x[400:], y[400:])["linear"]

    assert found(vectors, labels) > 0.95
    assert found(erased, labels) < 0.6
    assert found(erased, bag_of_words) > 0.8
    assert not ContentEraser.fit(np.ones((10, 4)), np.eye(2)[labels[:10]], 0)(np.eye(4)).size


def test_the_probes_find_what_is_small_or_not_linear():
    points = np.random.default_rng(0).normal(size=(3000, 2)) * 1e-6
    labels = points.prod(1) > 0
    found = run_probes(points[200:], labels[200:], points[:200], labels[:200])
    assert found["linear"] < 0.7 < 0.9 < found["mlp"]


def test_no_words_are_read_from_a_collapsed_vector():
    texts = [f"{x} {y}" for x in "abcde" for y in "vwxyz"]
    full = np.array([[x in text for x in "abcdevwxyz"] for text in texts], float)
    assert measure_decoded_words(full, texts, full, texts) == 1
    assert measure_decoded_words(0 * full, texts, 0 * full, texts) < 0.3


def test_overlap_and_edits():
    sources, rewrites = (
        ["Bo is sad.", "It rains", "Al left"],
        ["bo is glad", "It rains!", "Al left, so"],
    )
    assert metrics.measure_word_overlap(sources, rewrites) == pytest.approx((2 / 4 + 1 + 2 / 3) / 3)
    found = metrics.measure_edits(sources, rewrites, {"is", "it", "rains", "left"})
    assert list(found.values()) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 2 / 3, 0])
    found = metrics.measure_edits(["a bus left"] * 2, ["an old bus left", "left a bus"], set())
    assert (found["only_added_to"], found["only_inserted"]) == (0, 0.5)
    assert metrics.measure_edits(["a"], ["<unk> a <extra_id_1>"], set())["unknown_tokens"] == 2


def test_bleu_is_nltks():
    rng = np.random.default_rng(0)
    wanted, given = ([[*rng.choice([*"abc"], size)] for _ in range(20)] for size in (9, 7))
    found = metrics.measure_bleu([*map(" ".join, wanted)], [*map(" ".join, given)])
    assert found == pytest.approx(100 * corpus_bleu([[x] for x in wanted], given))


def test_the_kl_and_its_schedules():
    mean, log_variance = torch.tensor([[0.5, -2]]), torch.tensor([[0.3, -1]])
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(
        normal(mean, (log_variance / 2).exp()), normal(0, 1)
    )
    torch.testing.assert_close(compute_kl_from_prior(mean, log_variance), expected[0])
    shares = {
        x: [kl_annealing_factor(x, y) for y in (0, 0.25, 0.875)]
        for x in ("constant", "linear", "cyclic")
    }
    assert shares == {"constant": [1, 1, 1], "linear": [0, 0.5, 1], "cyclic": [0, 0, 1]}


def test_dependence_is_near_0_only_without_any():
    noise, labels = (
        torch.tensor(np.random.default_rng(0).normal(size=(200, 8))),
        torch.eye(2).repeat(100, 1),
    )
    assert abs(compute_mmd(noise, labels)) < 0.02
    assert compute_mmd(noise + 2 * labels[:, :1], labels) > 0.5
    assert compute_mmd(noise, 0 * labels) == 0


def test_the_sampled_softmax_is_near_the_whole_one():
    torch.manual_seed(0)
    frequencies, output = (-torch.arange(1, 2001.0).log()).softmax(0), torch.nn.Linear(4, 2000)
    output.bias.data = frequencies.log()
    ids, states = frequencies.multinomial(600, True).view(6, 100), torch.randn(6, 100, 4)
    whole = torch.nn.functional.cross_entropy(output(states).flatten(0, 1), ids.flatten())
    sampled = compute_sampled_softmax(output, states, ids, frequencies)
    chances = -torch.expm1(-600 * frequencies[ids])  # a word's own correction has no gradient
    assert (sampled - chances.log().mean()).item() == pytest.approx(whole.item(), abs=0.05)


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_muons_update_is_near_the_polar_factor(shape):
    matrix = torch.tensor(np.random.default_rng(0).normal(size=shape))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalise(matrix) @ right.T
    torch.testing.assert_close(values, values.diag().diag_embed())
    assert ((values.diag() - 1).abs() < 0.35).all()


def test_the_words_that_lean_to_a_label_are_masked_up_to_a_share():
    texts = [f"{x} {y}" for x in ("good", "bad") for y in ("tea", "rain")] * 30
    vocabulary = Vocabulary.from_texts(texts, 10, keep_stop_words=True)
    sampler = BatchSampler(vocabulary, texts, np.eye(2)[[int("good" in x) for x in texts]])
    masked = {x: {*np.array(vocabulary.words)[sampler.mark_emotional_words(x)]} for x in (0.2, 1)}
    assert masked == {0.2: {"good"}, 1: {"good", "bad"}}


def test_the_vocabulary_gives_rare_words_back():
    vocabulary = Vocabulary.from_texts(["i met a friend , a friend !"], 10, keep_stop_words=True)
    text = "I met Bo, a zither friend!"
    assert vocabulary.decode(vocabulary.encode(text).ids, text) == text
    assert Vocabulary.from_texts([text], 10, keep_stop_words=False).words[2:] == [
        "met",
        "zither",
        "friend",
    ]


def test_a_split_has_no_repeats_and_no_disputed_labels():
    texts = [f"this is text {number}" for number in range(40)]
    rows = pd.DataFrame({"text": texts, "label": ["joy", "anger"] * 19 + ["guilt"] * 2})
    repeats = [("@bo This is text 0!", "joy"), ("this is text 1", "joy"), ("too short", "joy")]
    rows = pd.concat([rows, pd.DataFrame(repeats, columns=rows.columns)], ignore_index=True)
    found = corpora.split_rows(rows, ["anger", "joy"], max_words=9, held_out=3, seed=0)
    assert sorted(found["text"]) == sorted(texts)
    assert {*found["text"][found["split"] == "unlabelled"]} == {texts[1], *texts[38:]}
    assert found[found["split"] == "test"]["label"].value_counts().tolist() == [3, 3]
    with pytest.raises(InputError, match="too few"):
        corpora.split_rows(rows, ["anger", "joy"], max_words=9, held_out=7, seed=0)


def test_yelp_trains_on_nothing_that_it_tests_on(tmp_path, monkeypatch):
    files = {
        "yelp_li": {"reference.0": "bad tea .\tgood tea .", "sentiment.dev.1": "nice .\nbad tea !"},
        "yelp_shen": {"sentiment.dev.0": "bad tea .\ncold soup .\nnice ."},
    }
    for name, text in (files["yelp_li"] | files["yelp_shen"]).items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(corpora, "fetch_files", lambda x, *_: [tmp_path / y for y in files[x]])
    found = corpora.read_yelp(dict.fromkeys(files, ""))[["split", "text", "label", "reference"]]
    assert found.to_numpy().tolist() == [
        ["test", "bad tea .", "negative", "good tea ."],
        ["dev", "nice .", "positive", ""],
        ["train", "cold soup .", "negative", ""],
    ]


def test_the_sources_get_unifys_labels(tmp_path):
    file = tmp_path / "x.emmood"
    file.write_text(
        "ID|Field1|SIT|STATE|\n1|joy|I won á a|b|1|\n2|fear|[ No response.]|1|", "utf-8"
    )
    assert list(unify.read_isear(file)) == [("I won a b", "joy")]
    file.write_text("sentiment,content\nworry,tea &amp; rain\nfun,ha\nlove,you\n")
    assert list(unify.read_crowdflower(file)) == [
        ("tea & rain", "fear"),
        ("ha", "joy"),
        ("you", "love"),
    ]
    file.write_text("".join(f"0:0\t{x}\tN:N\tOh.\n" for x in ["Su+:Su-", "N:H", "A:D", "N:N"]))
    with tarfile.open(tmp_path / "tales.tar", "w") as archive:
        archive.add(file, file.name)
    assert [x for _, x in unify.read_tales(tmp_path / "tales.tar")] == [
        "surprise",
        "joy",
        None,
        None,
    ]
    emotions = [{"joy": 1, "fear": None}, {"joy": 1, "fear": 1}, {"joy": 0, "fear": 0}]
    table = Table("x", pd.DataFrame({"source": "ssec", "text": "Oh.", "emotions": emotions}))
    assert unify.read_unified(table)["label"].fillna("").tolist() == ["joy", "", ""]


def test_the_transfer_matrix():
    rows = pd.DataFrame({"label": [*"aab"], "target": [*"bba"], "judged": [*"baa"]})
    cells = [[cell.text for cell in row] for row in tabulate_transfer(rows).rows]
    assert cells == [["a", "", "0.500"], ["b", "1.000", ""]]
