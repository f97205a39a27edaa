"""XML from strangers. Importing lxml is a tenth of a `check`, so that waits until there is some to read."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from policyengine.model.diagnostics import InputError, error
from policyengine.support.interrupts import interrupts_deferred

if TYPE_CHECKING:
    from lxml import etree

    XmlElement: TypeAlias = etree._Element
else:
    XmlElement = Any

MAX_DEPTH = 64
MAX_TAGS = 500_000

TOO_DEEP = error("too-deep", f"nested deeper than the limit of {MAX_DEPTH} levels", "flatten the document")

_LATE_DECLARATION = re.compile(rb"(\s+)(<\?xml[^>]*>)")
_DECLARED_ENCODING = re.compile(r"""\s*<\?xml[^>]*?\sencoding\s*=\s*["']([\w.-]+)""")


@cache
def _lxml() -> Any:
    with interrupts_deferred():
        from lxml import etree
    return etree


@cache
def _parser() -> Any:
    return _lxml().XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )


def encoding_of(text: str) -> str:
    """The encoding that XML declares. For other text, and for a name that is none, UTF-8."""
    if declared := _DECLARED_ENCODING.match(text):
        with suppress(LookupError, ValueError):
            "<".encode(declared[1], "xmlcharrefreplace")
            return declared[1]
    return "utf-8"


def as_declared(text: str) -> bytes:
    """The bytes of a file with this text. What XML's declared encoding lacks becomes a character reference."""
    return text.encode(encoding_of(text), "xmlcharrefreplace")


def parse_xml(data: bytes, source: str) -> XmlElement:
    if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
        raise InputError(error("too-large", f"more than the limit of {MAX_TAGS:,} tags", "split the file").at(source))
    # Templates often print blank lines first. Moving them keeps the line numbers.
    if late := _LATE_DECLARATION.match(data):
        data = late[2] + late[1] + data[late.end() :]
    etree = _lxml()
    try:
        root: XmlElement = etree.fromstring(data, _parser())
    except etree.XMLSyntaxError as failure:
        cause = re.sub(r", line \d+, column \d+$", "", failure.msg or "").strip()
        fault = error("syntax", f"not well-formed XML: {cause[:200]}", "mend the XML at this place")
        if "Excessive depth" in cause:
            fault = TOO_DEEP
        raise InputError(fault._replace(source=source, line=failure.lineno, column=failure.position[1])) from None
    doctype = root.getroottree().docinfo.internalDTD
    if doctype is not None and (doctype.entities() or next(root.iter(etree.Entity), None) is not None):
        fault = error("entity", "XML entities are never expanded", "write their text in their place")
        raise InputError(fault.at(source, 1))
    return root


def xml_of(element: XmlElement) -> str:
    """The element written out, without the text that follows it."""
    written: str = _lxml().tostring(element, encoding=str, with_tail=False)
    return written


def local_name(element: XmlElement) -> str:
    return str(element.tag).rpartition("}")[2]


def local_attributes(element: XmlElement) -> dict[str, str]:
    return {key.rpartition("}")[2]: " ".join(value.split()) for key, value in element.items()}


def texts(element: XmlElement) -> list[str]:
    """The runs of text directly inside an element, with white space collapsed."""
    runs = [element.text, *(child.tail for child in element)]
    return [collapsed for run in runs if run and (collapsed := " ".join(run.split()))]
