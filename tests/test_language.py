"""A text's language: how it is found, and what each encoder and command makes of it."""

import io
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock, patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import static_prior

from emodist import EmotionModel, InputError, load
from emodist.cli.main import main
from emodist.text.cache import load_or_make
from emodist.text.language import COMMON_LANGUAGES, detect_languages
from emodist.transfer.backbone import choose_encoder

SPANISH = [f"Estoy muy triste por la noticia número {n}" for n in range(40)]
HAUSA = "Ina matukar farin ciki da wannan labari mai dadi"


@pytest.fixture
def presets(monkeypatch, tiny_encoder):
    """Tiny priors in the place of the shipped ones."""
    prior = static_prior(tiny_encoder)
    priors = {
        name: replace(prior, metadata=prior.metadata | {"languages": sorted(languages)})
        for name, languages in [("small", ["en"]), ("multilingual", COMMON_LANGUAGES)]
    }
    monkeypatch.setattr("emodist.transfer.backbone.read_preset", priors.get)
    return priors


@pytest.fixture
def run(presets, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(command.split()), capsys.readouterr())[1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SPANISH[0], "es"),
        (
            f"@the_other_woman {SPANISH[0].upper()} 😭😭 https://t.co/this-is-the-story #breaking",
            "es",
        ),
        (HAUSA, "ha"),
        ("Ich bin sehr traurig", "de"),
        ("Je suis très content", "fr"),
        ("Jeg er veldig lei meg for det som skjedde i går kveld", "nb"),
        ("Мне очень страшно", "ru"),
        ("今天很高兴", "zh"),
        *[
            (x, "")
            for x in ["", " ", "😀😀", "123", "\x00\x85", "@sam #yes http://t.co/a", "\ud83d"]
        ],
    ],
)
def test_known_languages(text, expected):
    assert detect_languages([text]).tolist() == [expected]


@given(st.lists(st.text() | st.text("aeinorst ñüдя字") | st.sampled_from([HAUSA, *SPANISH])))
def test_many_texts_get_the_languages_that_the_library_gives_each(texts):
    expected = detect_languages(texts).tolist()
    with patch("emodist.text.language._MANY", 0), patch("emodist.text.detector._TEXTS_AT_ONCE", 3):
        assert detect_languages(texts).tolist() == expected


@pytest.mark.parametrize("damage", [b"", b"not an archive", "cut", "flipped"])
def test_a_damaged_cache_is_made_anew(tmp_path, monkeypatch, damage):
    monkeypatch.setattr("emodist.text.cache.user_cache_path", lambda _: tmp_path)
    make = Mock(return_value={"x": np.arange(999)})
    for _ in range(2):
        assert load_or_make("a", make)["x"].tolist() == [*range(999)]
    whole = (file := tmp_path / "a.npz").read_bytes()
    changed = {"cut": whole[:4000], "flipped": whole[:4000] + b"\xff" + whole[4001:]}
    file.write_bytes(changed.get(damage, damage))
    assert load_or_make("a", make)["x"].tolist() == [*range(999)]
    assert (make.call_count, file.read_bytes()) == (2, whole)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("emodist.text.cache.user_cache_path", lambda _: tmp_path / "file")
    assert load_or_make("a", lambda: {"x": np.ones(1)}) == {"x": 1}


def test_english_is_not_taken_for_another_language(texts):
    odd = [
        "Meet José.",
        "lol ok nah",
        "We had coffee at a café in São Paulo",
        "so happy (ツ)",
        "I",
        "ok",
        "no",
    ]
    odd += ["\U0001d42c\U0001d428 \U0001d42c\U0001d41a\U0001d41d", "so scared😱", "cut off \ud83d"]
    assert set(detect_languages(texts + odd)) == {"en"}


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([], "small"),
        (SPANISH[:2], "small"),
        (SPANISH[:5], "multilingual"),
        (SPANISH[:5] + ["", "12"] * 200, "multilingual"),
        ([HAUSA] * 30, "small"),  # which no preset reads
    ],
)
def test_the_encoder_suits_the_share_of_other_languages(texts, others, expected):
    assert choose_encoder(texts[:100] + others)[0] == expected
    assert choose_encoder([])[0] == "small"


@pytest.mark.parametrize(
    ("encoder", "scored", "advice"),
    [("small", [1, 0, 0, 1], "multilingual"), ("multilingual", [1, 1, 0, 1], "Translate")],
)
def test_a_language_that_the_encoder_lacks_gets_no_prediction(presets, encoder, scored, advice):
    model, texts = EmotionModel.pretrained(encoder), ["the fire", SPANISH[0], HAUSA, "😡", " "]
    with pytest.warns(UserWarning, match=f"{4 - sum(scored)} of 4 texts.*{advice}"):
        frame = model.predict_frame(texts)
    assert frame.pop("language").fillna("").tolist() == ["en", "es", "ha", "", ""]
    assert frame.notna().mean(axis=1).tolist() == [*scored, 0]
    with pytest.raises(InputError, match=r"1 of 1 texts .* \(ha\)"):
        model.predict([HAUSA])


@pytest.mark.parametrize("english_only", [True, False])
def test_an_earlier_prior_says_only_whether_it_is_english(presets, english_only):
    del presets["small"].metadata["languages"]
    presets["small"].metadata["english_only"] = english_only
    found = EmotionModel.pretrained().backbone_.is_readable(["the fire", SPANISH[0], HAUSA])
    assert found.tolist() == [True, not english_only, not english_only]


def test_predict_turns_multilingual_unless_it_is_told_otherwise(run, texts):
    Path("posts.txt").write_text("\n".join(texts[:30] + SPANISH[:10]), "utf-8")
    out, err = run("predict posts.txt")
    found = pd.read_csv(io.StringIO(out))
    assert "25% of the texts are not in English (es), so the multilingual" in err
    assert found["language"].tolist() == ["en"] * 30 + ["es"] * 10
    assert found["dominant"].notna().all()
    EmotionModel.pretrained().save("model")
    for option in "--encoder small", "--model model":
        out, err = run(f"predict posts.txt {option}")
        assert "10 of 40 texts" in err
        assert pd.read_csv(io.StringIO(out))["dominant"].isna().sum() == 10


def test_fit_turns_multilingual_for_its_unrated_rows_too(run, headlines):
    pd.concat([headlines[:20], pd.DataFrame({"text": SPANISH[:9]})]).to_csv("a.csv", index=False)
    assert "so the multilingual encoder is used" in run("fit a.csv -o model").err
    assert load("model").encoder == "multilingual"
