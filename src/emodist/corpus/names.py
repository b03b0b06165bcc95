"""What a column's name says about it."""

import re
from functools import lru_cache

from emodist.corpus.emotions import is_emotion
from emodist.corpus.tables import normalise_name

TEXT_NAMES = set(
    "text texts sentence sentences headline headlines title message comment tweet post review "
    "content body utterance response answer statement document texto texte testo текст".split()
)
LABEL_NAMES = set("label labels emotion emotions class category sentiment feeling".split())
_CLASS_WORDS = set("cat category class classes cluster code id label target topic type y".split())
_RATERS = "rater|annotator|coder|judge|worker|labell?er|participant|respondent"
_RATER_COLUMN = re.compile(rf"({_RATERS}|completed by|rated by)( id| name| no| nr| number)?")
_ONE_RATER = re.compile(rf"\b(({_RATERS}) (\d+|[a-z])|(r|ann) \d+)\b")
_BOOKKEEPING = set(
    "id ids uid index idx unnamed row no nr number date time timestamp year month day week "
    "created published rater raters annotator coder participant respondent worker user subject "
    "item age gender sex wave round batch group split fold duration length words comments replies "
    "shares retweets views followers votes total sum confidence intensity uncertainty dominant "
    "url hash seconds progress finished status latitude longitude".split()
)
_NEGATIONS = {"not", "no", "non", "never", "without", "t", "un"}


def split_name(name: str) -> list[str]:
    """`WorkerId2` is worker, id and 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_own_column(name: str) -> bool:
    """One in which emodist notes how a sheet was made."""
    return name.startswith("emodist_")


def is_text_name(name: str) -> bool:
    return normalise_name(name.rpartition(".")[2]) in TEXT_NAMES


def is_label_name(name: str) -> bool:
    """Also `emotion2`, `second label` and `Answer.emotion.label`."""
    words = [word for word in split_name(name) if not word.isdecimal()]
    return 0 < len(words) <= 3 and words[-1] in LABEL_NAMES


def is_class_name(name: str) -> bool:
    """Whether whole numbers under that name stand for classes, and not for places on a scale."""
    words = [word for word in split_name(name) if not word.isdecimal()]
    return is_label_name(name) or not words or words[-1] in _CLASS_WORDS


def is_rater_name(name: str) -> bool:
    """A `user_id` is a text's author, unless it is inside an answer."""
    words = " ".join(split_name(name.rpartition(".")[2]))
    return bool(_RATER_COLUMN.fullmatch(words)) or ("." in name and words == "user id")


def is_bookkeeping(name: str) -> bool:
    """A question is none, whatever words it has."""
    words = split_rater(name.rpartition(".")[2])[0].split()
    return len(words) <= 4 and "?" not in name and not _BOOKKEEPING.isdisjoint(words)


def split_rater(name: str) -> tuple[str, str]:
    """`joy_r1` is `joy` and `r1`. Most names have no rater."""
    words = " ".join(split_name(name))
    rater = _ONE_RATER.search(words)
    return (
        (normalise_name(words.replace(rater[0], "")), rater[0].replace(" ", ""))
        if rater
        else (words, "")
    )


@lru_cache(1 << 12)
def find_emotion_word(name: str) -> str | None:
    """The one emotion that a name or a question is about: `How much did you feel? [Joy]`."""
    # A grid's question may list all its emotions, and then comes the item.
    for part in re.split(r"\[| - |: |\.(?=\w)", name)[-1], name:
        words = split_name(part)
        emotions = {word for word in words if word != "none" and is_emotion(word)}
        if len(emotions) == 1:
            before = words[: words.index(emotion := emotions.pop())][-3:]
            return None if _NEGATIONS.intersection(before) else emotion
    return None
