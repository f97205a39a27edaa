"""The main text of a web page or of Markdown, without its menus, banners and footers."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Literal

from lxml import etree
from lxml.html import defs as html_definitions

from policyengine.formats.prose.passages import Block, Cell, Link, Passage, Table, joined
from policyengine.inputs.markup import MAX_TAGS, XmlElement
from policyengine.model.diagnostics import InputError, error
from policyengine.model.knowledge import table

MAX_DEPTH = 256
"""libxml2's own limit."""

_MOST_FURNITURE = 0.5
"""An element with more of the page's text than this is no menu, whatever it is called."""
_LONGEST_BANNER = 1200
_LONGEST_NAMES = 1000
_LONGEST_BUTTON = 30
_LONGEST_SPANNING = 500
"""A longer cell that spans several rows counts only in the first."""
_LENGTH = etree.XPath("string-length(normalize-space())")

_UNSEEN = ("head", "script", "style", "template", "noscript", "svg", "iframe", "select", "textarea", "del", "sup")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NEVER_FURNITURE = frozenset(["html", "body", "main", *_HEADINGS])
_LISTS = frozenset(["ul", "ol", "dl"])
_BOLD = frozenset(["b", "strong", "u", "em", "dt", "summary"])
_NESTING = frozenset([*_HEADINGS, *_LISTS, *_BOLD, "pre"])
_OTHER_INLINE = {"a", "bdi", "font", "img", "mark", "nobr", "q", "span", "sub", "time", "wbr"}
_INLINE = frozenset(html_definitions.font_style_tags | html_definitions.phrase_tags | _OTHER_INLINE)
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def parse_html(text: str, source: str) -> XmlElement | None:
    """The tree of a page, however ill-formed; None if it is empty."""
    if text.count("<") > MAX_TAGS:
        raise InputError(
            error("too-large", f"more than the limit of {MAX_TAGS:,} tags", "save only the policy").at(source)
        )
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    # Older versions of libxml2 report a fatal fault for a page with nothing in it.
    if root is not None and len(root) and any(fault.level_name == "FATAL" for fault in parser.error_log):
        message = f"the page is nested deeper than the limit of {MAX_DEPTH} levels, or cannot be read to its end"
        raise InputError(error("too-deep", message, "save the policy as text").at(source))
    return root


def from_html(text: str, source: str) -> list[Block]:
    root = parse_html(text, source)
    if root is None:
        return []
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    return _Walk(_furniture(root), is_markdown=False).blocks_of(root)


def from_markdown(text: str, source: str) -> list[Block]:
    import cmarkgfm
    from cmarkgfm.cmark import Options

    # Table cells hold HTML, such as <br>. What is rendered here is only read, and never shown.
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_SOURCEPOS | Options.CMARK_OPT_HARDBREAKS
    root = parse_html(cmarkgfm.markdown_to_html_with_extensions(text, options, ["table"]), source)
    if root is None:
        return []
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    return _Walk(set(), is_markdown=True).blocks_of(root)


@cache
def _signs() -> dict[str, frozenset[str]]:
    return {key: frozenset(words) for key, words in table("prose/pages")["furniture"].items()}


def text_of(element: XmlElement) -> str:
    return " ".join(etree.tostring(element, method="text", encoding="unicode", with_tail=False).split())


def _length(element: XmlElement) -> float:
    return float(_LENGTH(element))


def _furniture(root: XmlElement) -> set[XmlElement]:
    """The elements that surround the main text."""
    length = cache(_length)
    most = length(root) * _MOST_FURNITURE
    found = set()
    telling_tags = {"nav", "footer", "header", "button", "a", *_signs()["tags"]}
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        tag = element.tag
        if tag in _NEVER_FURNITURE or not (tag in telling_tags or element.attrib):
            continue
        if _is_surely_furniture(element) or (_is_named_as_furniture(element) and length(element) < most):
            found.add(element)
            walk.skip_subtree()
        elif (
            tag in ("button", "a")
            and len(element) < 3
            and (banner := _banner_around(element, length, min(most, _LONGEST_BANNER))) is not None
        ):
            found.add(banner)
    return found


def _is_surely_furniture(element: XmlElement) -> bool:
    """A tag can be left open by mistake, and so come to hold the policy."""
    return element.tag in ("nav", "footer") and next(element.iter("main", "article", "h1"), None) is None


def _is_named_as_furniture(element: XmlElement) -> bool:
    signs = _signs()
    if element.tag == "header":
        return next(element.iterancestors("main", "article", "section"), None) is None
    if element.tag == "aside" and next(element.iterancestors("main", "article"), None) is not None:
        text = text_of(element).lower()
        return "cookie" in text or not any(words in text for words in signs["telling"])
    if element.tag in signs["tags"] or element.get("role") in signs["roles"]:
        return True
    kind = _kind_by_names(f"{element.get('id', '')} {element.get('class', '')}"[:_LONGEST_NAMES])
    return kind == "furniture" or (kind == "banner" and _length(element) <= _LONGEST_BANNER * 3)


@lru_cache(maxsize=1024)
def _kind_by_names(names: str) -> Literal["furniture", "banner"] | None:
    for name in names.split():
        if not _signs()["names"].isdisjoint(map(str.lower, _NAME_PARTS.findall(name))):
            return "furniture"
        if _is_banner_name(name.lower()):
            return "banner"
    return None


def _is_banner_name(name: str) -> bool:
    signs = _signs()
    for subject in signs["banner_subjects"]:
        if (rest := name.partition(subject)[2]) and any(shape in rest for shape in signs["banner_shapes"]):
            return True
    return False


def _banner_around(button: XmlElement, length: Callable[[XmlElement], float], longest: float) -> XmlElement | None:
    """The short text on cookies that a button such as "Accept all" belongs to."""
    if length(button) > _LONGEST_BUTTON or text_of(button).lower().strip(".!") not in _signs()["banner_buttons"]:
        return None
    for around in islice(button.iterancestors(), 4):
        if length(around) > longest:
            break
        if length(around) > _LONGEST_BUTTON * 2 and "cookie" in text_of(around).lower():
            return around
    return None


def _holds_data(grid: XmlElement) -> bool:
    """Older pages are laid out with tables, whose cells hold whole sections."""
    has_columns = sum(len(row) > 1 for row in grid.iter("tr")) > 1
    return has_columns and next(grid.iterdescendants("table", "h1", "h2"), None) is None


def _is_short(cell: Cell) -> bool:
    return sum(len(passage.text) for passage in cell) <= _LONGEST_SPANNING


class _Walk:
    """Collects the passages under one element."""

    def __init__(self, furniture: set[XmlElement], is_markdown: bool) -> None:
        self.furniture = furniture
        self.is_markdown = is_markdown
        self.blocks: list[Block] = []
        self.lines: list[Passage] = []
        self.pieces: list[str] = []
        self.bold_pieces: list[str] = []
        self.links: list[Link] = []
        self.line: int | None = None
        self.first_line: int | None = None
        self.heading = self.depth = self.bold = self.preformatted = 0

    def blocks_of(self, root: XmlElement) -> list[Block]:
        walk = etree.iterwalk(root, events=("start", "end"))
        skipped = None
        for event, element in walk:
            if event == "end":
                if element is not skipped:
                    self._leave(element)
                if element is not root and (tail := element.tail):
                    self._add(tail)
            elif element in self.furniture or (element.tag == "table" and self._add_table(element)):
                walk.skip_subtree()
                skipped = element
            else:
                self._enter(element)
                if text := element.text:
                    self._add(text)
        self._end_block()
        return self.blocks

    def _enter(self, element: XmlElement) -> None:
        tag = element.tag
        if tag == "br":
            self._end_line()
        elif tag not in _INLINE:
            self._end_block()
        if not self.is_markdown:
            self.line = element.sourceline
        elif (position := element.get("data-sourcepos", "").partition(":")[0]).isdecimal() and len(position) < 9:
            self.line = int(position)
        elif tag == "br" and self.line and (element.tail or "").startswith("\n"):
            self.line += 1
        if tag in _NESTING:
            self._nest(tag, +1)
        if tag == "a" and (address := element.get("href")):
            self.links.append(Link(text_of(element), address.strip()))

    def _leave(self, element: XmlElement) -> None:
        tag = element.tag
        if tag not in _INLINE and tag != "br":
            self._end_block()
        if tag in _NESTING:
            self._nest(tag, -1)

    def _nest(self, tag: str, step: int) -> None:
        if tag in _HEADINGS:
            self.heading = _HEADINGS[tag] if step > 0 else 0
        elif tag in _LISTS:
            self.depth += step
        elif tag in _BOLD:
            self.bold += step
        elif tag == "pre":
            self.preformatted += step

    def _add(self, text: str) -> None:
        if self.preformatted and "\n" in text:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self._end_line()
                self._add(line)
        elif self.pieces or text.strip():
            if not self.pieces:
                self.first_line = self.line
            if self.bold and len(self.bold_pieces) == len(self.pieces):
                self.bold_pieces.append(text)
            self.pieces.append(text)

    def _end_line(self) -> None:
        text = " ".join("".join(self.pieces).split())
        bold = " ".join("".join(self.bold_pieces).split()) if self.bold_pieces else ""
        if self.is_markdown:
            # Marks that were not taken as such, as in a table's cell.
            text = text.replace("**", "").lstrip("# ")
        if (
            self.links
            and not self.heading
            and any(link.words == text and link.address[:1] == "#" for link in self.links)
        ):
            text = ""  # An entry in a table of contents.
        self.lines.append(Passage(text, self.first_line, self.heading, self.depth, bold, self.links))
        self.pieces, self.bold_pieces, self.links = [], [], []

    def _end_block(self) -> None:
        if self.pieces:
            self._end_line()
        if self.lines:
            self.blocks += joined(self.lines)
            self.lines = []

    def _add_table(self, grid: XmlElement) -> bool:
        if not _holds_data(grid):
            return False
        self._end_block()
        self.blocks.append(Table(list(self._rows(grid))))
        return True

    def _rows(self, grid: XmlElement) -> Iterator[list[Cell]]:
        # For each column, a cell from above that reaches down, and the last row that it reaches.
        spanning: dict[int, tuple[Cell, int]] = {}
        for number, row in enumerate(grid.iter("tr")):
            cells: list[Cell] = []
            for element in row.iterchildren("td", "th"):
                while len(cells) in spanning and spanning[len(cells)][1] >= number:
                    cells.append(spanning[len(cells)][0])
                blocks = _Walk(self.furniture, self.is_markdown).blocks_of(element)
                cell = [block for block in blocks if isinstance(block, Passage)]
                if (rows := element.get("rowspan", "")).isdecimal() and len(rows) < 3 and _is_short(cell):
                    spanning[len(cells)] = (cell, number + int(rows) - 1)
                cells.append(cell)
            while len(cells) in spanning and spanning[len(cells)][1] >= number:
                cells.append(spanning[len(cells)][0])
            yield cells
