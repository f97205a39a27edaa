"""Text for people to read."""

import re
import textwrap
from collections.abc import Iterable
from functools import lru_cache

WIDTH = 100

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """Someone else's text with nothing left in it that a terminal would act on."""
    return _CONTROL.sub("\ufffd", str(text))


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(items: Iterable[str], most: int = 6) -> str:
    """`a, b and c`, cut short after `most`."""
    items = list(dict.fromkeys(items))
    if len(items) > most + 1:
        items[most:] = [f"{len(items) - most} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


@lru_cache(maxsize=256)
def _wrapped(text: str, width: int) -> tuple[str, ...]:
    """Wrapping is slow, and the same sentences are told of many declarations."""
    return tuple(textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False))


def paragraph(text: str, indent: int = 0, first: str | None = None, width: int = WIDTH) -> str:
    """Wrapped and indented. `first` stands in place of the first line's indent."""
    margin = " " * indent
    lines: Iterable[str] = [text := plain(text)]
    if len(text) > width - indent or text != text.strip():
        lines = _wrapped(text, width - indent)
    return (margin if first is None else first) + f"\n{margin}".join(lines)
