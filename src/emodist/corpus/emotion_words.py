"""The many ways in which people name an emotion's column."""

import re
import unicodedata

_SYNONYMS = {
    "anger": "angry angrys angries rage mad ira enojo enfado colere wut arger rabbia raiva",
    "disgust": "disgusted disgusting asco degout ekel disgusto nojo",
    "fear": "afraid fearful scared scary miedo peur angst paura medo",
    "joy": "joyful happy happiness enjoyment alegria felicidad joie freude gioia",
    "sadness": "sad sads sorrow tristeza tristesse trauer traurigkeit tristezza",
    "surprise": "surprised surprising wow wows amazed amazement sorpresa uberraschung surpresa",
    "amusement": "amused haha hahas funny laughter humor humour",
    "annoyance": "annoyed irritation frustration frustrated",
    "caring": "care cares",
    "excitement": "excited",
    "love": "loves",
    "nervousness": "nervous anxiety anxious worry worried",
    "neutral": "none",
    "optimism": "hope hopeful optimistic",
}
_MEANINGS = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
_OTHERS = set(
    "admiration anticipation approval awe boredom calm compassion confusion contempt contentment "
    "curiosity desire disappointment disapproval embarrassment envy gratitude grief guilt hate "
    "interest jealousy loneliness negative nostalgia pessimism positive pride realization regret "
    "relief remorse shame trust".split()
)
_PACKAGING = {"p", "n", "num", "count", "score", "rating", "mean", "avg", "pct", "share", "emotion"}


def meaning(label: str) -> str:
    """`num_sads` is sadness. Any other word in the name, such as `not`, makes it a stranger."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", label.lower()))
    word = "_".join(word for word in re.findall(r"[^\W_]+", plain) if word not in _PACKAGING)
    return _MEANINGS.get(word, word)


def is_emotion(label: str) -> bool:
    return (name := meaning(label)) in _SYNONYMS or name in _OTHERS
