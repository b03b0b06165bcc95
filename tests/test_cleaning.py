"""What an encoder is given in the place of a text as it was written."""

import hashlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emodist.text.cleaning import _EMOTICONS, clean_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("so scared😱", "so scared :face screaming in fear:"),
        ("😭😭😭", ":loudly crying face:"),
        ("ok 👍🏿", "ok :thumbs up:"),
        ("👨‍👩‍👧", ":family man woman girl:"),
        ("\U0001d42c\U0001d428 \uff53\uff41\uff44", "so sad"),
        ("fish &amp;amp; chips &lt;3", "fish & chips :red heart:"),
        ("missed it:(((", "missed it :slightly frowning face:"),
        ("RT @sad_sam: look https://example.org/tragedy?a=1 @happy", "look"),
        ("write to joy@example.org", "write to"),
        ("#SoAngry #not_happy", "#So Angry #not happy"),
        (" two\r\nlines ", "two lines"),
    ],
)
def test_known_texts(text, expected):
    assert clean_text(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Note:Please come at 8:30",
        "p <3.5 in R&D; AT&T",
        "and/or 3/4 @ 5 each",
        "a boxD",
        "Привет, 世界 → café",
    ],
)
def test_plain_writing_is_left_alone(text):
    assert clean_text(text) == text


@given(st.text(st.characters(codec=None)))
def test_any_text_becomes_one_line(text):
    cleaned = clean_text(text)
    assert cleaned.split(" ") == (cleaned.split() or [""])


def test_the_priors_and_saved_models_saw_each_emoji_under_this_name():
    """The names come from a library, whose next release could change what a model is given."""
    faces = [chr(code) for code in range(0x1F600, 0x1F645)]
    names = " ".join(map(clean_text, faces))
    assert hashlib.sha256(names.encode()).hexdigest()[:12] == "f398e965ac77"


def test_every_emoticon_is_read():
    faces = " ".join(_EMOTICONS.values()).split()
    assert [x for x in faces if not re.fullmatch(r"so :[a-z -]+:", clean_text(f"so {x}"))] == []
