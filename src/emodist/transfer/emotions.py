"""Ekman's six emotions, and how the finer ones of the prior's corpora fall among them."""

SIX = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]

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
