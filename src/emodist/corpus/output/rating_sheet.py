"""A workbook for a person to fill in: readable texts, checked cells and the instructions."""

from collections.abc import Sequence
from typing import Any

from emodist.corpus.layout import Layout

_TEXT_WIDTH, _LABEL_WIDTH = 80, 12  # characters
_BOX = {"width": 340, "height": 420, "x_offset": 12, "object_position": 3}  # fixed, in pixels
_MAX_LIST = 255  # characters, in Excel's list of a cell's choices


def prepare_rating_sheet(
    book: Any, sheet: Any, columns: Sequence[str], rows: int, layout: Layout
) -> None:
    """Call it before the cells are written. Other columns are hidden: they would sway a rater."""
    paths = [layout.text] if layout.text in columns else (layout.text or "").split(",")
    texts = [x for x in columns if any(f"{path}.".startswith(f"{x}.") for path in paths)]
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    centred = book.add_format({"align": "center", "valign": "top", "left": 1, "right": 1})
    sheet.set_row(0, None, book.add_format({"bold": True, "text_wrap": True, "bottom": 1}))
    for at, name in enumerate(columns):
        if name in texts:
            sheet.set_column(at, at, _TEXT_WIDTH, wrapped)
        elif name in (layout.labels or []):
            sheet.set_column(at, at, min(max(_LABEL_WIDTH, len(name) + 2), 30), centred)
            if rule := _make_rule(layout):
                sheet.data_validation(1, at, rows, at, rule)
        else:
            sheet.set_column(at, at, None, None, {"hidden": True})

    # In a box, they are in sight, and no program takes them for a table.
    sheet.insert_textbox(1, len(columns), "\n\n".join(_write_instructions(layout)), _BOX)


def _describe_answer(layout: Layout) -> str:
    if layout.shape == "names":
        return "the name of its label"
    if layout.scale:
        return f"one of these, from the lowest to the highest: {', '.join(layout.scale)}"
    floor = layout.floor or 0
    top = "up" if layout.ceiling is None else f"to {layout.ceiling:g}"
    return f"a number from {floor:g}{' (not at all)' * (floor >= 0)} {top}"


def _make_rule(layout: Layout) -> dict[str, Any] | None:
    """None where Excel cannot say what is allowed."""
    rule: dict[str, Any] = {"validate": "decimal", "criteria": ">=", "value": layout.floor or 0}
    if layout.shape == "names":
        return None
    if words := layout.scale:
        if len(",".join(words)) > _MAX_LIST or any(mark in "".join(words) for mark in ',"'):
            return None
        rule = {"validate": "list", "source": words}
    elif layout.ceiling is not None:
        rule |= {"criteria": "between", "maximum": layout.ceiling}
    message = f"Give {_describe_answer(layout)}."[:_MAX_LIST]
    # A code for no answer is off the scale, so where there are codes, the rater may insist.
    severity = "warning" if layout.missing else "stop"
    return rule | {"input_message": message, "error_message": message, "error_type": severity}


def _write_instructions(layout: Layout) -> list[str]:
    lines = [
        "How to rate these texts",
        f"Read each text. Under {', '.join(layout.labels or [])}, give {_describe_answer(layout)}.",
    ]
    if layout.shape != "names":
        lines.append(
            "Fill in the whole row. A text without any emotion gets the lowest answer everywhere."
            if (layout.floor or 0) >= 0
            else "Fill in the whole row."
        )
        if layout.ceiling is None and not layout.scale:
            lines.append("Use one scale throughout: that of your earlier ratings, or else 0 to 4.")
    return [
        *lines,
        "Work down from the top, and rate the dull or difficult texts too. You can stop at any "
        "row, but skipping some kinds of text would bias the results.",
        "Judge by the text alone. The other columns are hidden, so that they do not sway you. Do "
        "not delete them: they record where each text came from.",
    ]
