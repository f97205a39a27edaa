"""Thousands of rules mostly differ only in their values. What is left without those, the outline, is parsed once."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, partial

import pyparsing as pp

from .common import NAME_PATTERN, STRING_PATTERN, Tree, parse_item, unquote
from .continuations import keywords

_STAND_IN = "\0"
"""With a number, it stands for a quoted text. No bare word can begin with it."""
_NUMBER_STAND_IN = "999999"
"""With six more digits, it stands for a whole number."""
_WHOLE_NUMBER = r"(?<![\w.,-])[0-9]{1,12}(?![\w.,*:-])"


def _free_name(grammar: pp.ParserElement) -> str:
    """The pattern of a whole word that is no keyword, nor part of one. The grammar treats all such words alike."""
    whole = {pattern for keyword in keywords(grammar) for pattern in keyword.patterns}
    parts = {part for pattern in whole for part in re.split(r"\\s\+|\[.*?\]\??", pattern)}
    reserved = "|".join(sorted(whole | parts))
    return rf"(?<![\w.-])(?=\w)(?!(?i:{reserved})(?![\w-])){NAME_PATTERN}(?![\w.-])"


class OutlineParser:
    """Gives what `parse_item` gives. `entries` reads the list that lies between two offsets of a text."""

    def __init__(
        self, grammar: pp.ParserElement, list_pattern: str, entries: Callable[[str, int, int], list[Tree]]
    ) -> None:
        self._grammar = grammar
        self._values = re.compile(
            f"{STRING_PATTERN}|{list_pattern}|(?P<name>{_free_name(grammar)})|(?P<number>{_WHOLE_NUMBER})"
        )
        self._entries = entries
        self._parse_outline = lru_cache(maxsize=512)(partial(parse_item, grammar))

    def __call__(self, text: str) -> Tree:
        if _NUMBER_STAND_IN in text:
            return parse_item(self._grammar, text)
        outline, cuts = "", _Cuts()
        for found in self._values.finditer(text):
            outline += text[len(outline) + cuts.shifts[-1] : found.start()]
            if found[0].startswith("["):
                cuts.lists[len(outline)] = self._entries(text, found.start(), found.end())
                outline += "[]"
            elif found["name"]:
                stand_in = f"_{len(cuts.texts)}"
                cuts.texts[stand_in] = found[0]
                outline += stand_in
            elif found["number"]:
                stand_in = f"{_NUMBER_STAND_IN}{len(cuts.texts):06}"
                cuts.texts[stand_in], cuts.amounts[float(stand_in)] = found[0], float(found[0])
                outline += stand_in
            else:
                stand_in = f"{_STAND_IN}{len(cuts.texts)}"
                cuts.texts[stand_in] = unquote(found[0])
                outline += f'"{stand_in}"'
            cuts.ends.append(len(outline))
            cuts.shifts.append(found.end() - len(outline))
        tree = self._parse_outline(outline + text[len(outline) + cuts.shifts[-1] :])
        # An error quotes the text.
        return parse_item(self._grammar, text) if tree["kind"] == "error" else cuts.restored(tree)


class _Cuts:
    """What was cut out of one item."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.amounts: dict[float, float] = {}
        self.lists: dict[int, list[Tree]] = {}
        self.ends: list[int] = []
        """Where each cut ends in the outline."""
        self.shifts = [0]
        """What to add to an offset in the outline that has so many cuts before it."""

    def restored(self, tree: Tree) -> Tree:
        whole = tree.copy()
        for key, value in tree.items():
            if type(value) is str:
                whole[key] = self.texts.get(value, value)
            elif type(value) is float:
                whole[key] = self.amounts.get(value, value)
            elif type(value) is dict:
                whole[key] = self.restored(value)
            elif value and type(value) is list:
                whole[key] = [self.restored(each) if type(each) is dict else each for each in value]
        at = tree["at"]
        whole["at"] = at + self.shifts[bisect_right(self.ends, at)]
        if tree["kind"] == "list" and at in self.lists:
            whole["entries"] = self.lists[at]
        return whole
