"""Keeps text from a site as text in a spreadsheet."""

import re

MAX_CELL = 32_000  # Excel breaks the row at 32,767 characters


def for_spreadsheets(text: str) -> str:
    if len(text) > MAX_CELL:
        text = text[:MAX_CELL] + "…"
    # A spreadsheet would run this as a formula. After an apostrophe it is text.
    is_formula = re.match(r"\s*[=+@-]|[\t\r]", text) and not re.fullmatch(r"-[\d.]+", text)
    return f"'{text}" if is_formula else text
