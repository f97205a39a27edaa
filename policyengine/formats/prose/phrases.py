"""Finds many phrases in a text at once, in one pass over its words.

A phrase is a row of slots: `a|b` is either word, `(a|b)` may be left out, and `...` stands for up to `GAP` words.
No phrase becomes a regular expression, so none can make the search backtrack, whoever wrote it.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product, zip_longest
from typing import NamedTuple

GAP = 6
_GAP_SLOT = "..."

_WORD = re.compile(r"[^\W_]+|[,;:()]")
_ADDRESS = re.compile(r"https?://\S+")
_SPELLINGS = {
    "’": "'",
    "\ufffd": "'",  # An apostrophe, in a file that is not UTF-8.
    "won't": "will not",
    "can't": "can not",
    "cannot": "can not",
    "n't": " not",
    "e-mail": "email",
    "(s)": "",
}
# In a table's cell.
_SIGNS = {**dict.fromkeys(["✓", "✔", "✔️", "✅", "☑"], "yes"), **dict.fromkeys(["✗", "✘", "✕", "❌", "×"], "no")}
_ENDINGS = ("ings", "ing", "ed", "s")
_UNCHANGED = ("emails", "enhanced", "marketing", "news", "none", "operating", "phones", "researching", "using")
# Words that are too short for those rules, or that they would confuse with others.
_IRREGULAR = {
    **dict.fromkeys(["uses", "used"], "use"),
    **dict.fromkeys(["note", "notes", "noted", "noting"], "note"),
    "ads": "ad",
    "ids": "id",
    "ips": "ip",
    **{word: word for word in _UNCHANGED},
}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """What `share`, `shares`, `shared` and `sharing` have in common, in British or American spelling."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending in _ENDINGS:
        if word.endswith(ending) and not word.endswith("ss") and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    if len(word) > 3:
        word = word[:-1] + "i" if word.endswith("y") else word.removesuffix("e")
    if len(word) > 3 and word[-1] == word[-2] and word[-1] in "gpr":
        word = word[:-1]
    if len(word) > 5:
        word = word.replace("iz", "is").replace("yz", "ys").replace("iour", "ior")
    # Equal stems are then one object, which is quicker to compare and to look up.
    return sys.intern(word)


def words_of(text: str) -> list[str]:
    """The stems of a text's words, and the punctuation that divides a sentence."""
    if text in _SIGNS:
        return [_SIGNS[text]]
    return list(chain.from_iterable(map(_stems_between_spaces, text.split())))


@lru_cache(maxsize=20_000)
def _stems_between_spaces(piece: str) -> tuple[str, ...]:
    piece = piece.lower()
    if piece.isalnum() and piece not in _SPELLINGS:
        return (stem(piece),)
    piece = _ADDRESS.sub("", piece)
    for written, plain in _SPELLINGS.items():
        piece = piece.replace(written, plain)
    return tuple(map(stem, _WORD.findall(piece)))


class Mark(NamedTuple):
    """A phrase that was found from the word at `start` up to that at `end`, and what it means."""

    start: int
    end: int
    family: str
    name: str
    has_gap: bool


def by_family(marks: list[Mark]) -> dict[str, list[Mark]]:
    families: dict[str, list[Mark]] = {}
    for mark in marks:
        if mark.family in families:
            families[mark.family].append(mark)
        else:
            families[mark.family] = [mark]
    return families


class _Node:
    """A place part of the way through some phrases."""

    __slots__ = ("after_gap", "by_slot", "by_word", "meanings", "steps")

    def __init__(self) -> None:
        self.by_slot: dict[frozenset[str], _Node] = {}
        self.by_word: dict[str, list[_Node]] = {}
        self.after_gap: _Node | None = None
        self.meanings: list[tuple[str, str, bool]] = []
        self.steps: dict[str, _Node] = {}

    def step(self, word: str) -> "_Node":
        """One node for all that this word leads to, made when a text first needs it."""
        node = self.steps[word] = _union(self.by_word[word])
        return node

    def child(self, stems: frozenset[str]) -> "_Node":
        if stems not in self.by_slot:
            node = self.by_slot[stems] = _Node()
            for word in stems:
                self.by_word.setdefault(word, []).append(node)
        return self.by_slot[stems]

    def gap(self) -> "_Node":
        self.after_gap = self.after_gap or _Node()
        return self.after_gap


_Found = tuple[int, int, int, _Node]
"""A phrase's start, its end with a minus sign and its turn, so that the first and longest sorts first; and its node."""


def _union(nodes: list[_Node]) -> _Node:
    if len(nodes) == 1:
        return nodes[0]
    union = _Node()
    for node in nodes:
        union.meanings += node.meanings
        for word, following in node.by_word.items():
            union.by_word.setdefault(word, []).extend(following)
    if gaps := [node.after_gap for node in nodes if node.after_gap]:
        union.after_gap = _union(gaps)
    return union


class Phrases:
    """A set of phrases, each with a name within a family. All are added before any is looked for."""

    def __init__(self) -> None:
        self._root = _Node()

    def add(self, phrase: str, family: str, name: str) -> None:
        for slots in _variants(phrase):
            node = self._root
            for slot in slots:
                node = node.gap() if slot == _GAP_SLOT else node.child(frozenset(map(stem, slot.split("|"))))
            node.meanings.append((sys.intern(family), sys.intern(name), _GAP_SLOT in slots))

    def add_stems(self, stems: Sequence[str], family: str, name: str) -> None:
        """Adds words from a text, in which no sign has a special meaning."""
        node = self._root
        for word in stems:
            node = node.child(frozenset([word]))
        node.meanings.append((family, name, False))

    def find(self, words: Sequence[str]) -> list[Mark]:
        """The phrases among these words, in order. One that lies within a longer one of its family is left out."""
        found: list[_Found] = []
        root = self._root
        openings = root.by_word
        for start, (word, second) in enumerate(zip_longest(words, words[1:])):
            if word in openings:
                # Most words that may begin a phrase do not, which the next word shows.
                node = root.steps.get(word) or root.step(word)
                if second in node.by_word or node.meanings or node.after_gap:
                    _follow(node, words, start, start + 1, found)
        return _longest(found)


def _follow(node: _Node, words: Sequence[str], start: int, index: int, found: list[_Found]) -> None:
    """Adds the phrases that began at `start` and have come as far as this node with the words before `index`."""
    while True:
        if node.meanings:
            found.append((start, -index, len(found), node))
        gap = node.after_gap
        if gap and not gap.by_word.keys().isdisjoint(reach := words[index : index + GAP + 1]):
            for after, later in enumerate(reach, start=index + 1):
                if later in gap.by_word:
                    _follow(gap.steps.get(later) or gap.step(later), words, start, after, found)
                if later == ";":
                    break
        if index == len(words) or (word := words[index]) not in node.by_word:
            return
        node = node.steps.get(word) or node.step(word)
        index += 1


def _variants(phrase: str) -> Iterator[list[str]]:
    choices = [(slot[1:-1], "") if slot[0] == "(" and slot[-1] == ")" else (slot,) for slot in phrase.split()]
    for slots in product(*choices):
        yield [slot for slot in slots if slot]


def _longest(found: list[_Found]) -> list[Mark]:
    found.sort()
    kept = []
    widest: dict[str, Mark] = {}
    for start, minus_end, _, node in found:
        end = -minus_end
        for family, name, has_gap in node.meanings:
            cover = widest.get(family)
            if cover and end <= cover.end and (start != cover.start or end != cover.end):
                continue
            mark = Mark(start, end, family, name, has_gap)
            kept.append(mark)
            if not has_gap:
                widest[family] = mark
    return kept
