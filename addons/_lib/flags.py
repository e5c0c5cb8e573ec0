"""Helps add-ons with their flags."""

import re
from argparse import ArgumentError, ArgumentParser, ArgumentTypeError
from contextlib import suppress
from typing import Any


def add_shared(parser: ArgumentParser, flag: str, **details: Any) -> None:
    """Add a flag that several add-ons offer, unless another has added it already."""
    with suppress(ArgumentError):
        parser.add_argument(flag, **details)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise ArgumentTypeError(f"{text} is not a regular expression: {error}") from None


def words(values: list[str]) -> set[str]:
    """Split `zip,.mp4, *.gz` into bare words."""
    return {word.lstrip("*.") for word in re.findall(r"[^,\s]+", ",".join(values))}
