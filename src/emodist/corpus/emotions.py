"""The names of emotions: Ekman's six, the finer ones under each, and what people call them."""

import re
import unicodedata

BASIC_EMOTIONS = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]
FINER_EMOTIONS = (
    "admiration amusement annoyance anticipation approval awe boredom calm caring confusion "
    "contempt curiosity desire disappointment disapproval embarrassment envy excitement gratitude "
    "grief guilt loneliness love nervousness nostalgia optimism pessimism pride realization relief "
    "remorse shame trust"
).split()

# An emotion that stands under two is halved between them.
FAMILIES = {
    "anger": "anger annoyance disapproval",
    "disgust": "disgust annoyance disapproval embarrassment guilt shame",
    "fear": "fear nervousness negative_anticipation_including_pessimism",
    "joy": "joy admiration amusement approval caring desire excitement gratitude love optimism "
    "pride relief trust love_including_like positive_anticipation_including_optimism "
    "positive_surprise",
    "sadness": "sadness disappointment embarrassment grief guilt remorse shame "
    "negative_anticipation_including_pessimism",
    "surprise": "surprise confusion curiosity realization negative_surprise positive_surprise",
}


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
_EMOTION_OF_SYNONYM = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
_OTHER_EMOTIONS = {
    *FINER_EMOTIONS,
    *"compassion contentment hate interest jealousy negative positive regret".split(),
}
_FILLER_WORDS = {
    "p",
    "n",
    "num",
    "count",
    "score",
    "rating",
    "mean",
    "avg",
    "pct",
    "share",
    "emotion",
}


def canonical_emotion(label: str) -> str:
    """`num_sads` is sadness. Any other word in the name, such as `not`, makes it another label."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", label.lower()))
    word = "_".join(word for word in re.findall(r"[^\W_]+", plain) if word not in _FILLER_WORDS)
    return _EMOTION_OF_SYNONYM.get(word, word)


def is_emotion(label: str) -> bool:
    return (name := canonical_emotion(label)) in _SYNONYMS or name in _OTHER_EMOTIONS
