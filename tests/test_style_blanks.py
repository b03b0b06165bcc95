"""What a rewrite may change in a sentence, and what it never does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emodist.style.infill.blanks import drop_negations, fill_blanks, find_additions, find_opinions
from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.opinions import INCOMING, KINDS_OF, WORDS
from emodist.style.words import find_bare_words

FACTS = ["died", "safe", "three", "Bo", "3.50", "late", "never", "@ann", "https://a.org/sad"]
pieces = st.sampled_from([*FACTS, "sad", "SAD", "a", "the", "I", "love", "not", "isn't", ".", ","])
sentences = st.lists(pieces | st.text(max_size=2), min_size=1).map(" ".join).filter(str.strip)


@given(sentences, st.integers(0, 99))
def test_no_edit_touches_a_fact(text, seed):
    rng, edited = np.random.default_rng(seed), drop_negations(text)
    for find in find_opinions, lambda x: find_additions(x)[-1:]:
        if blanks := find(edited):
            options = [sorted(x for x, kind in INCOMING if kind in y.kinds) for y in blanks]
            edited = fill_blanks(blanks, [rng.choice(x) for x in options])
    facts = {x.lower() for x in FACTS} - {"never"}
    kept, given = ([x for x in find_bare_words(y) if x in facts] for y in (edited, text))
    assert kept == given
    assert edited.count("not safe") == text.count("not safe")


@pytest.mark.parametrize(
    "text",
    [
        "The vaccine is not safe.",
        "Three people died in the flood last night.",
        "We saw Sad Sam",
        "Happy Valley won",
        "#sad @sad sad.com",
        "Joy met her best friend and her great grandmother.",
        "It looks like rain, and I would like a coat.",
        "Like most days, it began at six.",
        "They fell in love.",
        "Growth was slow, and the water is not clean.",
        "She was in a bad car accident.",
        "Doctors recommend the vaccine.",
        "We waited a good 20 minutes.",
        "Gross domestic product fell in poor countries.",
        "The terror attack killed their loved ones.",
    ],
)
def test_facts_and_names_are_no_opinions(text):
    assert not find_opinions(text)
    assert drop_negations(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm not happy that it is not safe.", "I'm happy that it is not safe."),
        ("it was n't that good .", "it was good ."),
        ("It isn\u2019t a very nice day", "It is a very nice day"),
        ("The service was not fast.", "The service was fast."),
        ("I do not like it, nor will I.", None),
        ("Not bad!", "Bad!"),
        ("We didn't like it", "We did like it"),
        ("It was not good at all.", None),
        ("We did not have a good time.", None),
        ("I did not see the rude man.", None),
        ("He was not the rude man that we met.", None),
        ("There has never been a terrible flood here.", None),
    ],
)
def test_only_an_opinions_own_negation_goes(text, expected):
    assert drop_negations(text) == (expected or text)


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("It is a sad day.", ["awful"], "It is an awful day."),
        ("An awful map, I hate it", ["useless", "love"], "A useless map, I love it"),
        ("Sad news, Bo.", ["good"], "Good news, Bo."),
        ("so SAD today :(", ["glad", "\U0001f60a"], "so GLAD today \U0001f60a"),
        ("Rain Brings Sad Days for Town", ["good"], "Rain Brings Good Days for Town"),
        ("i highly recommend it .", ["would never recommend"], "i would never recommend it ."),
    ],
)
def test_a_word_takes_the_texts_capitals_and_article(text, words, expected):
    assert fill_blanks(find_opinions(text), words) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We took a bus.", ["Sadly, we took a bus.", "We took a bus, and I hate it."]),
        ("When we left.", ["I was sad when we left."]),
        ("Bill took it!", ["Bill took it, and I hate it!"]),
        ("@bo I left", ["@bo Sadly, I left"]),
        ("we left town .", ["sadly , we left town .", "we left town , and i hate it ."]),
        ("It is on www.example.org", ["Sadly, it is on www.example.org"]),
        ("They left at six?", []),
    ],
)
def test_where_a_feeling_is_added(text, expected):
    words = {"stance": "sadly", "feeling": "sad", "remark": "hate"}
    assert [fill_blanks([x], [words[min(x.kinds)]]) for x in find_additions(text)] == expected


def test_coarse_words_only_go_out_and_every_kind_can_be_replaced():
    coarse = {"crap", "crappy", "dammit", "pissed", "shitty", "sucks", "wtf", "dumb"}
    assert coarse <= {*WORDS}
    assert coarse.isdisjoint(x for word, _ in INCOMING for x in word.split())
    assert {kind for _, kind in INCOMING} == set().union(*KINDS_OF.values())
    assert all(word == word.strip().lower() and "," not in word for word in WORDS)


def test_a_frame_lacks_the_emotional_words_and_their_articles():
    lexicon = Lexicon(["a", "day", "sad"], np.array([[0], [0], [1.0]]))
    assert lexicon.make_frame("It is a sad day for Sad Sam.") == ["It is ", " day for Sad Sam."]
