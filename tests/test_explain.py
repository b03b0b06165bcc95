"""Which words lead to a prediction: in Python, as a table, and as a page."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import HOSTILE, Counting, Page, assert_self_contained

from emodist import EmotionModel, load
from emodist.analysis.words import pick_top_words, sum_effects_by_word
from emodist.cli import explain
from emodist.cli.main import main
from emodist.text.passages import MAX_WORDS, split_into_passages


def words(text):
    return [text[start:end] for x in split_into_passages(text) for start, end in x.words]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't go, 'Zoë'... 1,000.5!", "Don't go Zoë 1,000.5"),
        ("😱😱 scared😭 👩\u200d🚀 :-( <3", "😱😱 scared 😭 👩\u200d🚀 :-( <3"),
        ("@sam #SoSad &amp; https://t.co/a1 me@x.org don&#39;t", "#SoSad don&#39;t"),
        ("我很害怕 मुझे डर", "我 很 害怕 मुझे डर"),
        ("cut \ud83d here", "cut here"),
        (" ... ", ""),
    ],
)
def test_words_are_found_as_they_were_written(text, expected):
    assert words(text) == expected.split()


@given(
    st.lists(st.sampled_from([*"😱害\n.'é#", "Ab ", "cd ", ". ", ":) "]), max_size=40),
    st.integers(1, 20),
)
def test_passages_tile_a_text_and_hold_their_words(pieces, repeats):
    text = "".join(pieces) * repeats
    passages = split_into_passages(text)
    assert "".join(text[x.start : x.end] for x in passages) == (text if passages else "")
    for first, last, spans in passages:
        edges = [first, *(edge for span in spans for edge in span), last]
        assert edges == sorted(edges)
        assert 0 < len(spans) <= MAX_WORDS


def test_only_a_long_text_is_cut_into_sentences():
    sentences = [
        "Mr. Lee lost it! 😱 #no ",
        "“Why?” ",
        "So sad. ",
        "it was " + "very " * 50 + "far away.",
    ]
    assert len(split_into_passages("".join(sentences[:2]))) == 1
    text = "".join(sentences)
    assert [text[x.start : x.end] for x in split_into_passages(text)] == sentences


def test_effects_at_known_values():
    model = Counting.make()
    long = "So " + "so " * MAX_WORDS + "good. Then bad."
    found = model.explain(pd.Series(["😱 good, not bad", None, "good", long], index=[9, 8, 7, 6]))
    assert list(found) == ["row", "start", "end", "word", "effect_joy", "effect_woe"]
    assert found[found["effect_joy"] != 0].to_numpy().tolist() == [
        [0, 2, 6, "good", 0.1, -0.1],
        [0, 12, 15, "bad", -0.2, 0.2],
        [2, 0, 4, "good", 0.1, -0.1],
        [3, 183, 187, "good", 0.1, -0.1],
        [3, 194, 197, "bad", -0.2, 0.2],
    ]
    assert list(model.explain([" "])) == list(found)


def test_an_effect_is_the_prediction_less_that_without_the_word(static_model, texts):
    model, text = load(static_model), "village celebrates its first gold medal"
    without = [" ".join(x for x in text.split() if x != word) for word in text.split()]
    expected = model.predict([text]) - model.predict(without)
    found = model.explain([*texts[:150], text]).query("row == 150").filter(like="effect_")
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_model_without_a_mix_is_explained_on_its_scale(tiny_encoder, texts, scores):
    model = EmotionModel(tiny_encoder, floor=-100).fit(
        texts[:40], scores[["joy"]][:40] - scores[["fear"]][:40].to_numpy()
    )
    whole, *without = model.predict_scores(["gold medal", "medal", "gold"])[:, 0]
    assert model.explain(["gold medal"])["effect_joy"].tolist() == pytest.approx(
        whole - without, abs=1e-3
    )
    assert np.abs(whole - without).min() > 0.01


def test_top_words_are_summed_over_their_uses_in_any_case():
    effects = pd.DataFrame({"word": [*"Aabcd"], "effect_joy": [0.2, 0.2, 0.3, 0.01, -0.5]})
    totals = sum_effects_by_word(effects)["joy"]
    assert pick_top_words(totals, 5) == pytest.approx({"a": 1, "b": 0.75})
    assert pick_top_words(-totals.abs(), 5) == {}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, static_model):
    monkeypatch.chdir(tmp_path)

    def run(texts, options=""):
        pd.DataFrame({"id": range(len(texts)), "text": texts}).to_csv("pile.csv", index=False)
        main(
            [
                "explain",
                "pile.csv",
                "--text",
                "text",
                "--model",
                str(static_model),
                *options.split(),
            ]
        )
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("output", ["", "-o words.parquet", "-o words.xlsx"])
def test_the_command_gives_what_python_gives(run, monkeypatch, static_model, texts, output):
    monkeypatch.setattr(explain, "_ROWS_AT_ONCE", 2)
    pile = ["", " ", texts[0], "Мне очень страшно сегодня", *texts[1:4]]
    out, err = run(pile, output)
    read = {"t": pd.read_parquet, "x": partial(pd.read_excel, engine="calamine")}.get(output[-1:])
    found = read(output[3:]) if read else pd.read_csv(io.StringIO(out))
    with pytest.warns(match="1 of 5"):
        expected = load(static_model).explain(pile)
    assert "1 of 5" in err
    assert set(found["row"]) == {2, 4, 5, 6}
    assert found.pop("file_row").equals(found["row"] + 2)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-5)


def test_scores_are_explained_on_request(run, static_model):
    model = load(static_model)
    whole, *without = model.predict_scores(["gold medal", "medal", "gold"])
    found = pd.read_csv(io.StringIO(run(["gold medal"], "--measure score").out))
    for table in found, model.explain(["gold medal"], measure="score"):
        np.testing.assert_allclose(table.filter(like="effect_"), whole - without, atol=1e-3)
    with pytest.raises(ValueError, match="share or score, not scores"):
        model.explain(["gold medal"], measure="scores")


def test_the_page_shows_each_text_whole_and_as_text(run, tmp_path, texts):
    run([HOSTILE, *texts[:3]], "-o words.html")
    html = (tmp_path / "words.html").read_text("utf-8")
    assert_self_contained(html)
    assert all(text in Page(html).text for text in [HOSTILE, *texts[:3]])


def test_a_page_stops_at_its_limit_and_says_so(run, tmp_path, monkeypatch):
    monkeypatch.setattr(explain, "MAX_WORDS_SHOWN", 5)
    _, err = run(["one two", "three four five", "sixth"], "-o words.html")
    shown = Page((tmp_path / "words.html").read_text("utf-8")).text
    assert "three four five" in shown
    assert "sixth" not in shown
    assert all("stops in row 3" in x for x in (err, shown))


@pytest.mark.parametrize(
    ("pile", "options", "message"),
    [
        (["a"], "-o words.pdf", "must end in one of .html"),
        (["a"], "-o pile.csv", "is also the input"),
        (["...", "@sam"], "-o words.html", "no words to explain"),
    ],
)
def test_refusals_name_their_cause(run, pile, options, message):
    with pytest.raises(SystemExit, match=message):
        run(pile, options)
