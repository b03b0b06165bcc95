"""Half an emoji: a lone surrogate, left where a text was cut by its length in UTF-16."""


def replace_surrogates(text: str) -> str:
    """With U+FFFD, the replacement character. Neither UTF-8 nor a tokeniser can hold one."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
