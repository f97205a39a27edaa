"""The shape that HTML, Markdown, plain text and PDF all take: headings, paragraphs, list items and table rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

UNMARKED_HEADING = 7
"""The level of a heading that is only a short or bold line, below HTML's six."""

LONGEST_SENTENCE = 1500

_LONGEST_HEADING = 90
_LONGEST_MARKED_HEADING = 160
_SHORTEST_WRAPPED_LINE = 55
_SHORTEST_CUT_LINE = 70

_BULLET = re.compile(r"(?:[•·▪●○◦■□‣⁃➢✓\uf0b7\uf0a7]\s*|[-–—*+o]\s+)")
_NUMBER = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2}){0,3}|[A-Za-z]|[ivx]{2,4})[.)]\s+")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2}){1,3} [A-Z]")
_LABEL = re.compile(r"[A-Z][a-z]{2,15}(?: [a-z]{2,15}){0,3}: ")
_LONE_BULLETS = frozenset("•·▪●○◦■□‣⁃➢\uf0b7\uf0a7")
_LONE_NUMBER = re.compile(r"\(?\d{1,2}[.)]")
_RULE = re.compile(r"[-=_*~ ]{3,}")
_ADDRESS = re.compile(r"""\b(?:https?://|www\.)[^\s<>"')\]]{1,500}""")
_SENTENCE_END = re.compile(r"""[.!?](?:["”’)]{0,2} (?=["“(]?[A-Z])|(?<=[a-z]{3}\.)(?=(?:We|The|If|You|This|Our) ))""")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|Inc|Ltd|Co|Corp|Art|No|St|Mr|Ms|Dr|Cal|Civ|vs|[A-Z])|^\d{1,2})$")


class Link(NamedTuple):
    """The words of a link, and where it leads."""

    words: str
    address: str


@dataclass(slots=True, eq=False)
class Passage:
    """A heading, a paragraph or a list item."""

    text: str
    line: int | None
    heading: int = 0
    """The level of a heading, from 1; otherwise 0."""
    depth: int = 0
    """How many lists it lies within."""
    bold: str = ""
    """The bold words that it begins with."""
    links: list[Link] = field(default_factory=list)
    is_numbered_by_hand: bool = False
    """It is a paragraph that opens with a number, so a list that follows it stands no deeper than it does."""

    def all_links(self) -> list[Link]:
        """Its links, and the addresses that it spells out."""
        spelled = [address.rstrip(".,;:") for address in _ADDRESS.findall(self.text)]
        return self.links + [Link(each, each if "://" in each else f"https://{each}") for each in spelled]


Cell = list[Passage]


class Table(NamedTuple):
    """Rows of cells, of which the first may name the columns."""

    rows: list[list[Cell]]


Block = Passage | Table


def passages_in(blocks: Iterable[Block]) -> Iterator[Passage]:
    for block in blocks:
        if isinstance(block, Passage):
            yield block
        else:
            yield from (passage for row in block.rows for cell in row for passage in cell)


def from_text(text: str, numbered: bool = True) -> list[Block]:
    """The passages of plain text, whose lines may be wrapped."""
    lines = enumerate(text.splitlines(), start=1)
    return list(joined(Passage(" ".join(line.split()), number if numbered else None) for number, line in lines))


def joined(lines: Iterable[Passage]) -> Iterator[Passage]:
    """Lines that follow each other, put together again where one only continues the last. An empty one divides."""
    run: list[Passage] = []
    for line in _with_their_bullets(lines):
        is_blank = not line.text or _RULE.fullmatch(line.text) or _LONE_NUMBER.fullmatch(line.text)
        if run and (is_blank or not _continues(run[-1].text, line.text)):
            yield _passage(run)
            run = []
        if not is_blank:
            run.append(line)
    if run:
        yield _passage(run)


def _with_their_bullets(lines: Iterable[Passage]) -> Iterator[Passage]:
    """A conversion to text may leave an item's bullet on a line of its own."""
    bullet = ""
    for line in lines:
        if line.text in _LONE_BULLETS:
            bullet = line.text
            continue
        if bullet and line.text:
            line.text, bullet = f"{bullet} {line.text}", ""
        yield line


def mended(blocks: Iterable[Block]) -> Iterator[Block]:
    """Puts together a sentence that a page's end, or a conversion from PDF, has cut into paragraphs."""
    run: list[Passage] = []
    for block in blocks:
        if run and not (isinstance(block, Passage) and _is_cut(run[-1], block)):
            yield _together(run)
            run = []
        if isinstance(block, Passage):
            run.append(block)
        else:
            yield block
    if run:
        yield _together(run)


def _is_cut(above: Passage, below: Passage) -> bool:
    is_open = len(above.text) >= _SHORTEST_CUT_LINE and above.text[-1] not in ".:;!?" and not above.heading
    goes_on = below.text.removeprefix("(")[:1].islower() and not below.text.startswith(("to ", "for "))
    return is_open and goes_on and not below.depth


def _together(lines: list[Passage]) -> Passage:
    passage = lines[0]
    if len(lines) > 1:
        passage.text = " ".join(line.text for line in lines)
        passage.links = [link for line in lines for link in line.links]
    return passage


def _continues(above: str, line: str) -> bool:
    if _BULLET.match(line) or _NUMBER.match(line) or above.endswith(":") or _LABEL.match(line):
        return False
    if line[0].islower():
        return True
    # The items of a list that has lost its bullets often open alike.
    if _SECTION_NUMBER.match(line) or (
        above[-1] not in ".," and line.partition(" ")[0] in ("We", above.partition(" ")[0])
    ):
        return False
    if above.endswith((".", "!", '."', ".”", ".)")):
        return len(line) >= _SHORTEST_WRAPPED_LINE or line.endswith((".", ":"))
    return len(above) >= _SHORTEST_WRAPPED_LINE and not above.isupper() and not above.endswith("?")


def _passage(lines: list[Passage]) -> Passage:
    passage = _together(lines)
    if len(passage.text) > _LONGEST_MARKED_HEADING or passage.text.endswith(";"):
        # A page may use a heading's tag for its type size, and a line of dashes makes one in Markdown.
        passage.heading = 0
    if passage.text != "✓" and (bullet := _BULLET.match(passage.text)):
        passage.text = passage.text[bullet.end() :]
        passage.depth += 1
    elif not passage.heading and (not passage.depth or passage.bold == passage.text) and _looks_like_heading(passage):
        passage.heading = UNMARKED_HEADING
    elif not passage.heading and (number := _NUMBER.match(passage.text)):
        passage.text = passage.text[number.end() :]
        passage.is_numbered_by_hand = not passage.depth
        passage.depth = passage.depth or 1
    return passage


def _looks_like_heading(passage: Passage) -> bool:
    text = passage.text
    if len(text) > _LONGEST_HEADING or text.endswith((",", ";")):
        return False
    if text.endswith("."):
        return len(text.split()) <= 4 and (passage.bold == text or text.isupper())
    title = _NUMBER.sub("", text, count=1)
    if passage.bold == text or text.isupper() or text.endswith("?"):
        return True
    if all(word[0].isupper() for word in title.split() if len(word) > 3) and len(title.split()) > 6:
        return True
    return title[:1].isupper() and len(title.split()) <= 8 and ":" not in title and title.count(",") < 2


def sentences_in(text: str) -> list[str]:
    sentences = []
    start = 0
    for end in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text, max(start, end.start() - 5), end.start()):
            sentences.append(text[start : end.end()].strip())
            start = end.end()
    if start < len(text):
        sentences.append(text[start:].strip())
    return [part for each in sentences for part in _cut(each)] if len(text) > LONGEST_SENTENCE else sentences


def _cut(sentence: str) -> Iterator[str]:
    """One that runs on past `LONGEST_SENTENCE` is cut, at a semicolon if it has one, so that no step grows with it."""
    start = 0
    while len(sentence) - start > LONGEST_SENTENCE:
        earliest, latest = start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE
        end = sentence.rfind(";", earliest, latest) + 1 or sentence.rfind(" ", earliest, latest) + 1 or latest
        yield sentence[start:end].strip()
        start = end
    yield sentence[start:].strip()
