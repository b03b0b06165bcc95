"""Made-up sentences, for a corpus that is too small to show the writer how feelings are said.

They have no labels of their own. The reader gives them the user's.
"""

import re

import numpy as np

# How a person feels, what a thing is like, and what one does about it.
_WORDS = {
    "feeling": """afraid amazed angry annoyed anxious appalled ashamed astonished bored calm
        cheerful confused delighted depressed devastated disappointed disgusted embarrassed
        excited frightened frustrated furious glad grateful guilty happy heartbroken hopeful
        horrified irritated jealous lonely mad miserable nervous outraged pleased proud relieved
        revolted sad scared shocked sickened sorry stunned surprised terrified thrilled unhappy
        upset worried""",
    "quality": """alarming amazing annoying astonishing awful bad beautiful boring brilliant
        creepy dangerous delightful depressing disappointing disgusting dreadful excellent
        fantastic filthy frightening funny good great gross heartbreaking horrible infuriating
        lovely nasty nice outrageous painful perfect pleasant revolting ridiculous rude sad scary
        shocking strange stupid surprising terrible terrifying tragic unexpected unfair vile
        wonderful""",
    "verb": "admire adore appreciate despise dread enjoy fear hate like love miss regret resent",
}
WORDS = sorted({word for words in _WORDS.values() for word in words.split()})

_THINGS = """answer city day dinner evening film game hotel house idea job journey letter meeting
    message morning news night place plan report result room school service story team trip
    weather week""".split()
_PATTERNS = [
    "I was so {feeling} when I heard about the {thing}.",
    "We are {feeling} about the new {thing}.",
    "The {thing} made everyone {feeling}.",
    "After the {thing}, she felt {feeling}.",
    "People are {feeling} that the {thing} has changed.",
    "The {thing} starts tomorrow, I am so {feeling}.",
    "They told me about the {thing}, I was {feeling}.",
    "What a {quality} {thing}!",
    "The {thing} was {quality} and we went home.",
    "They had a {quality} {thing} last year.",
    "This is a really {quality} {thing}.",
    "We talked about the {thing}, it was {quality}.",
    "Council announces the {thing}, it is {quality}",
    "{quality} {thing} brings changes to the town",
    "I {verb} this {thing}.",
    "We {verb} waiting for the {thing}.",
]


def make_sentences(count: int, rng: np.random.Generator) -> list[str]:
    choices = {kind: words.split() for kind, words in _WORDS.items()} | {"thing": _THINGS}
    drawn = ({kind: rng.choice(words) for kind, words in choices.items()} for _ in range(count))
    return [re.sub(r"\ba(?= [aeiou])", "an", rng.choice(_PATTERNS).format(**x)) for x in drawn]
