"""Adblock filter lists, such as EasyList. Only the filters about requests count: a proxy hides no part of a page."""

import re
from collections.abc import Iterator

from policyengine.formats.lists.entries import ListReading, TrackerList
from policyengine.inputs.document import Document
from policyengine.model.policy import Policy

ON_REQUEST = True

_SIGN = re.compile(r"(?im)\A\[(?:adblock|ublock|adguard)|^! *title:|^[ \t]*(?:@@)?\|\|[\w.*-]+[\^/$]")
_COSMETIC = re.compile(r"#@?[?$%]{0,2}#|\$@?\$")
_OPTIONS = re.compile(r"~?[\w-]+(?:=[^,]*)?(?:,~?[\w-]+(?:=[^,]*)?)*")
_ABOUT_PAGES = {"popup", "popunder", "generichide", "ghide", "elemhide", "ehide", "specifichide", "shide", "csp"}
_UNDERSTOOD = {
    *("domain", "third-party", "3p", "first-party", "1p", "important", "badfilter", "match-case", "redirect"),
    *("document", "doc", "subdocument", "frame", "script", "stylesheet", "css", "image", "font", "media", "object"),
    *("xmlhttprequest", "xhr", "websocket", "ping", "beacon", "other"),
}


def recognises(document: Document) -> bool:
    return not (document.is_xml or document.is_json) and bool(_SIGN.search(document.head))


def read(document: Document) -> Iterator[Policy]:
    return read_list(document).policies()


def read_list(document: Document) -> TrackerList:
    reading = ListReading(document, "adblock")
    filters = []
    for number, line in enumerate(map(str.strip, document.text.split("\n")), 1):
        if not line or line[0] in "![#" or (("#" in line or "$$" in line) and _COSMETIC.search(line)):
            continue
        if "$" in line and _OPTIONS.fullmatch(options := line.rpartition("$")[2]):
            names = {option.partition("=")[0].lstrip("~") for option in options.split(",")}
            if names & _ABOUT_PAGES:
                continue
            if names == {"all"}:
                line = line.removesuffix("$all")
            elif not names <= _UNDERSTOOD:
                reading.leave_out("filters with an option that is not supported, which are left out", line, number)
                continue
        filters.append(line)
    return reading.finished(reading.own_title(), filters=filters, has_own_title=True)
