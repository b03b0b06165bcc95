"""A text as an encoder should see it: with words for its emoji, and without links and handles."""

import html
import re
import unicodedata
from functools import lru_cache

# A saved model records this, and must go on getting the same text. So a change needs a new version.
CLEANING_VERSION = 1

_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")  # escaped once, or again by each export
_LINK_OR_HANDLE = re.compile(
    r"(?:https?://|\bwww\.|\bpic\.twitter\.com/)[!-~]+"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]+"  # an email address
    r"|\bRT @\w+:?|(?<!\w)@\w+",
    re.ASCII,
)
_HASHTAG, _CAMEL_HUMP = re.compile(r"#\w+"), re.compile(r"(?<=[a-z])(?=[A-Z])|_")

_EMOTICONS = {
    "🙂": ":) :-) =) :] (: :o) :') ^_^ ^^ ^.^",
    "😃": ":D :-D =D",
    "😆": "xD XD",
    "😉": ";) ;-) ;D",
    "😛": ":P :p :-P :-p =P =p ;P ;p",
    "😘": ":* :-*",
    "😮": ":O :o :-O :-o =O o_O O_o O_O o_o",
    "😕": ":/ :-/ =/ :\\ :-\\ :S :s",
    "😑": ":| :-| -_- -__- -.-",
    "🙁": ":( :-( =( :[ =[",
    "😢": ":'( :'-( :\u2019( ;( T_T ;_;",
    "😠": ">:( >:-( :@ >_< >.<",
    "❤": "<3",
    "💔": "</3",
}
_EMOJI_OF_EMOTICON = {
    face.rstrip(face[-1]) + face[-1]: emoji
    for emoji, faces in _EMOTICONS.items()
    for face in faces.split()
}
_PART_OF_EMOTICON = re.compile("[-:;=^_<>D]")  # each has one of these, which are quickly found
_EMOTICON = re.compile(
    # The mouth may be repeated, as in :))). A face that starts with a letter must start a word.
    "(?:{})(?!\\w|[.,]\\d)".format(
        "|".join(
            re.escape(face[0]) + r"(?<!\w.)" * face[0].isalpha() + re.escape(face[1:]) + "+"
            for face in sorted(" ".join(_EMOTICONS.values()).split(), key=len, reverse=True)
        )
    )
)
_SYMBOLS = re.compile(
    "[\u200d\u20e3\u2190-\u2bff\ufe0f\U0001f000-\U0001faff\U000e0020-\U000e007f]+"
)
_SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")


def clean_text(text: str) -> str:
    """`𝐬𝐨 scared😱 @sam` becomes `so scared :face screaming in fear:`."""  # noqa: RUF002
    # Most texts have none of these, and `in` is many times as fast as a search for a pattern.
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape("&" + entity[1]), text)
    text = unicodedata.normalize("NFKC", text)
    if "@" in text or "/" in text or "www." in text:
        text = _LINK_OR_HANDLE.sub(" ", text)
    if "#" in text:
        text = _HASHTAG.sub(lambda tag: _CAMEL_HUMP.sub(" ", tag[0]), text)
    if _PART_OF_EMOTICON.search(text):
        text = _EMOTICON.sub(_replace_emoticon, text)
    if not text.isascii():
        text = _SYMBOLS.sub(lambda symbols: _name_emoji(symbols[0]), text)
    return " ".join(text.split())


def _replace_emoticon(match: re.Match[str]) -> str:
    face = match[0]
    return _EMOJI_OF_EMOTICON[face.rstrip(face[-1]) + face[-1]]


@lru_cache(1 << 12)
def _name_emoji(symbols: str) -> str:
    """Each different one once. A skin tone says who wrote, and not what they felt."""
    import emoji  # not at the top: it reads a large table

    found = (x["emoji"] for x in emoji.emoji_list(_SKIN_TONES.sub("", symbols)))
    names = dict.fromkeys(emoji.demojize(x).replace("_", " ") for x in found)
    return f" {' '.join(names)} " if names else symbols
