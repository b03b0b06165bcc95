"""How a file is laid out: what the user said of it, and then what the reader resolved."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

NONE = "none"  # for a header, a separator, quotes or a rater that the file does not have


@dataclass(frozen=True)
class Layout:
    """Each part is the option of that name, and None is a part that is still open.

    docs/reference/files.md says what each means.
    """

    encoding: str | None = None
    separator: str | None = None
    quotes: str | None = None
    sheet: str | None = None
    header: int | str | None = None  # the number of its last row
    where: list[str] | None = None
    text: str | None = None
    shape: str | None = None
    labels: list[str] | None = None
    rater: str | None = None
    scale: list[str] | None = None
    decimal: str | None = None
    missing: list[str] | None = None
    floor: float | None = None
    ceiling: float | None = None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """From options, `params.yaml` or a saved model. Other settings are passed over."""
        parts = {x.name: settings[x.name] for x in fields(cls) if settings.get(x.name) is not None}
        if isinstance(where := parts.get("where"), Mapping):
            parts["where"] = [f"{column}={value}" for column, value in where.items()]
        if isinstance(codes := parts.get("missing"), str):
            parts["missing"] = codes.split(",")
        for name in parts.keys() & {"where", "missing", "scale"}:
            parts[name] = list(map(str, x if isinstance(x := parts[name], list) else [x]))
        if "sheet" in parts:
            parts["sheet"] = str(parts["sheet"])
        return cls(**parts)

    def to_settings(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if part is not None}

    def fill_from(self, other: "Layout") -> Self:
        """The open parts become the other's."""
        return replace(self, **other.to_settings() | self.to_settings())

    def keep_scale(self) -> "Layout":
        """The parts that say what an answer means, in whatever file it stands."""
        return Layout(
            scale=self.scale, missing=self.missing, floor=self.floor, ceiling=self.ceiling
        )

    def format_options(self) -> str:
        """As they would be typed."""
        options = []
        for name, part in self.to_settings().items():
            values = part if name == "where" else [join_names(part) if type(part) is list else part]
            for value in (f"{x:g}" if isinstance(x, float) else str(x) for x in values):
                options.append(f"--{name}{'=' if value[:1] == '-' else ' '}{shlex.quote(value)}")
        return " ".join(options)


def join_names(names: list[str]) -> str:
    """As an option takes them."""
    return ",".join(f'"{name}"' if "," in name else name for name in names)
