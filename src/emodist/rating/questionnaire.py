"""What a rater is asked about each text."""

from dataclasses import dataclass
from typing import Any, Self

from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.corpus.layout import Layout
from emodist.corpus.scores import MAX_LABELS
from emodist.corpus.tables import normalise_name
from emodist.errors import InputError

TEXT, RATER, STATUS = "text", "rater", "status"  # the columns that stand beside the labels
_DEFAULT_STEPS = 4
_MAX_BUTTONS = 11  # on a longer scale, the score is typed
_UNIPOLAR = ["not at all", "extremely"], "How strongly does the text express the following?"
_BIPOLAR = ["very negative", "very positive"], "Where does the text lie on the scale?"


@dataclass(frozen=True)
class Questionnaire:
    labels: list[str]
    floor: int
    ceiling: int
    scale: list[str]  # the words for its two ends, or for each of its points
    instructions: str

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """From the options of those names. Any may be absent."""
        labels, words = settings.get("labels", BASIC_EMOTIONS), settings.get("scale", [])
        floor = settings.get("floor", 0)
        steps = len(words) - 1 if len(words) > 2 else _DEFAULT_STEPS
        ceiling = settings.get("ceiling", -floor if floor < 0 and not words[2:] else floor + steps)
        ends, question = _BIPOLAR if floor < 0 else _UNIPOLAR
        return cls(labels, floor, ceiling, words or ends, settings.get("instructions", question))

    def __post_init__(self) -> None:
        names = [*map(normalise_name, self.labels)]
        if not 1 <= len(names) <= MAX_LABELS or len(set(names)) < len(names):
            raise InputError(f"--labels must be 1 to {MAX_LABELS} different names.")
        for name in names:
            if name in (TEXT, RATER, STATUS) or name.startswith("emodist_"):
                raise InputError(f"The ratings have a column {name!r} already. Rename that label.")
        if self.floor >= self.ceiling:
            raise InputError(f"The floor, {self.floor}, must be below the ceiling, {self.ceiling}.")
        if len(self.scale) != 2 and not (self.has_buttons and len(self.scale) == len(self.points)):
            raise InputError(
                f"--scale has {len(self.scale)} words, and the scale from {self.floor} to "
                f"{self.ceiling} has {len(self.points)} points. Give the words for its two ends, "
                f"or for each of at most {_MAX_BUTTONS} points."
            )

    @property
    def points(self) -> range:
        return range(self.floor, self.ceiling + 1)

    @property
    def has_buttons(self) -> bool:
        """Whether each point has a key: a digit, with or without a minus, or + for 10."""
        return len(self.points) <= _MAX_BUTTONS and self.floor >= -9 and self.ceiling <= 10

    @property
    def words(self) -> dict[int, str]:
        worded = (self.floor, self.ceiling) if len(self.scale) == 2 else self.points
        return dict(zip(worded, self.scale, strict=True))

    @property
    def offers_no_emotion(self) -> bool:
        """One scale needs no short cut, and the floor of a negative one is a strong emotion."""
        return len(self.labels) > 1 and self.floor >= 0

    @property
    def layout(self) -> Layout:
        """How to read the table of its answers."""
        ends: dict[str, Any] = {"floor": self.floor, "ceiling": self.ceiling}
        return Layout(text=TEXT, shape="scores", labels=self.labels, rater=RATER, **ends)

    def accepts(self, scores: object) -> bool:
        return (
            isinstance(scores, list)
            and len(scores) == len(self.labels)
            and all(type(x) is int and x in self.points for x in scores)
        )
