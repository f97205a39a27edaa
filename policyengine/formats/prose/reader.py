"""Recognises a privacy policy in HTML, Markdown, plain text or PDF. The reading itself is imported on demand."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from policyengine.formats.prose import Kind
from policyengine.formats.prose.refusals import NOT_ENGLISH, is_english, not_a_policy
from policyengine.inputs.document import Document
from policyengine.model.policy import Policy

ON_REQUEST = True

_KINDS: dict[str, Kind] = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".md", ".markdown", ".mdx"], "markdown"),
    **dict.fromkeys([".txt", ".text", ".rst", ""], "text"),
}
_HTML_ROOTS = ("html", "head", "body", "div", "p", "h1", "h2", "main", "article", "section", "title")
_MARKDOWN = r"(?m)^#{1,6} \w|^\|[ :]?---|\]\(http|^\*\*\w"
_TITLE = r"privacy[ _-]?(?:policy|notice|statement)"
_HTML_TITLE = r"(?i)<(?:title|h1)\b[^<>]{0,200}>(?:\s*<[a-z][^<>]{0,200}>){0,3}([^<]{0,200})"
_OWN_WORDS = (
    r"\bwe (?:may |will |do |also |not |never ){0,2}(?:collect|share|sell|disclose|gather)\b"
    r"|\b(?:this|our) privacy|\bpersonal(?:ly.identif\w+)? information|\byour (?:personal|privacy)"
)
_FEWEST_OWN_WORDS = 4
_SUBJECTS = ("privacy", "personal data", "personal information", "data protection", "collect", "cookies")
_FEWEST_WORDS = 20


def kind_of(document: Document) -> Kind | None:
    if document.start.startswith(b"%PDF-"):
        return "pdf"
    if document.head[:14].lower() == "<!doctype html" or document.root_tag.lower() in _HTML_ROOTS:
        return "markdown" if _KINDS.get(_suffix(document)) == "markdown" else "html"
    kind = _KINDS.get(_suffix(document))
    if not document.head or "\0" in document.head or document.is_json or (document.is_xml and kind == "text"):
        return None
    return "markdown" if kind == "text" and re.search(_MARKDOWN, document.head) else kind


def _suffix(document: Document) -> str:
    return PurePath(document.file_name).suffix.lower()


def recognises(document: Document) -> bool:
    """Any text that may be a policy. Other text is declined with its cause."""
    if (kind := kind_of(document)) is None:
        return False
    if kind in ("pdf", "html"):
        return True
    text = document.head.lower()
    if any(subject in text for subject in _SUBJECTS):
        return True
    if len(text.split(maxsplit=_FEWEST_WORDS)) < _FEWEST_WORDS:
        return False
    raise document.failure(not_a_policy("it does not speak of privacy") if is_english(text) else NOT_ENGLISH, 1)


def is_likely(document: Document) -> bool:
    """Whether a file in a folder is meant as a privacy policy. A README that links to one is not."""
    if "privacy" in PurePath(document.file_name).name.lower() or is_titled(document):
        return True
    if kind_of(document) == "pdf":
        return False
    # A page's scripts and styles may fill all of its head.
    return len(re.findall(_OWN_WORDS, document.loose_text.lower())) >= _FEWEST_OWN_WORDS


def is_titled(document: Document) -> bool:
    """Whether its title or its first lines call it a privacy policy."""
    kind = kind_of(document)
    if kind == "html":
        titles = re.findall(_HTML_TITLE, document.loose_text)
        return any("privacy" in title.lower() for title in titles)
    return kind != "pdf" and bool(re.search(_TITLE, document.head[:300], re.IGNORECASE))


def read(document: Document) -> Iterator[Policy]:
    from policyengine.formats.prose.reading import read_policy

    yield read_policy(document, kind_of(document) or "text")
