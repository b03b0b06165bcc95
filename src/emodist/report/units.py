"""How a report writes a share or a score."""

import math
from typing import NamedTuple, Self

from emodist.report.tables import use_minus_sign


class Units(NamedTuple):
    factor: float  # from a value to the number shown
    digits: int
    suffix: str  # after a value
    gap_suffix: str  # after a difference, in a sentence

    @classmethod
    def of_shares(cls) -> Self:
        return cls(100, 1, "%", " percentage points")

    @classmethod
    def of_scores(cls, span: float) -> Self:
        """With about three digits across the scale."""
        return cls(1, max(0, 3 - math.ceil(math.log10(span or 1))), "", "")

    def format_number(self, value: float, sign: str = "") -> str:
        if math.isnan(value):
            return ""
        return use_minus_sign(f"{value * self.factor:{sign}z,.{self.digits}f}")

    def format_value(self, value: float) -> str:
        return (number := self.format_number(value)) and number + self.suffix

    def format_interval(self, low: float, high: float, sign: str = "") -> str:
        ends = self.format_number(low, sign), self.format_number(high, sign)
        return " to ".join(ends) if all(ends) else ""


COEFFICIENTS = Units(1, 2, "", "")
