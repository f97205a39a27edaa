"""DuckDuckGo's tracker blocklist. Its rules about paths become Adblock filters, so that one engine matches them all."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from policyengine.formats.lists.entries import (
    DOMAIN,
    TABLE,
    ListReading,
    Service,
    TrackerList,
    as_list,
    as_name,
    as_object,
    kind_named,
)
from policyengine.inputs.document import Document
from policyengine.model.policy import Policy

ON_REQUEST = True

_ANY_RUN = re.compile(r"(?<!\\)(?:\.|\[[^][]*\])[*+]")
_LITERAL = re.compile(r"(?:\\[^\w$|^*]|[^\\\[\](){}?+*|^$])*")
_LONGEST_HOST = 253
_TYPES = {"sub_frame": "subdocument", "main_frame": "document"}


def recognises(document: Document) -> bool:
    return document.is_json and all(f'"{key}"' in document.head for key in ("trackers", "owner", "default"))


def read(document: Document) -> Iterator[Policy]:
    return read_list(document).policies()


def read_list(document: Document) -> TrackerList:
    reading = ListReading(document, "duckduckgo")
    root = as_object(document.json)
    services, blocked, filters = [], set(), list[str]()
    for domain, entry in as_object(root.get("trackers")).items():
        tracker = as_object(entry)
        owner = as_object(tracker.get("owner"))
        name = as_name(owner.get("displayName"), owner.get("name"), domain)
        if is_blocked := tracker.get("default") == "block":
            blocked.add(domain)
        services.append(Service(name, name, _kind(tracker, is_blocked), reading.hosts([f"*.{domain}"])))
        for rule in reading.objects(as_list(tracker.get("rules"))):
            pattern = _pattern(rule.get("rule"))
            own = list(_filters(pattern, rule, is_blocked)) if pattern else []
            # JSON can spell a line break, or half of a surrogate pair, and the engine takes neither.
            if pattern and "".join(own).isprintable():
                filters += own
            else:
                reading.leave_out("rules that no filter can express, which are left out", rule.get("rule"))
    # These are a site's own names for a tracker's server.
    for alias, target in as_object(root.get("cnames")).items():
        labels = str(target)[-_LONGEST_HOST:].split(".")
        if DOMAIN.fullmatch(alias) and any(".".join(labels[start:]) in blocked for start in range(len(labels))):
            filters.append(f"||{alias}^")
    return reading.finished("DuckDuckGo", services=services, filters=filters, filter_kind="tracking")


def _kind(tracker: Mapping[str, Any], is_blocked: bool) -> str:
    categories = as_list(tracker.get("categories"))
    for category, kind in TABLE["duckduckgo"].items():
        if category in categories and kind_named(kind).is_tracker == is_blocked:
            return str(kind)
    return "tracking" if is_blocked else "other"


def _pattern(expression: object) -> str | None:
    """The rules are regular expressions, but nearly all are plain text with gaps."""
    pieces = _ANY_RUN.split(expression) if isinstance(expression, str) else [""]
    if not pieces[0] or not all(map(_LITERAL.fullmatch, pieces)):
        return None
    return "||" + "*".join(piece.replace("\\", "") for piece in pieces)


def _filters(pattern: str, rule: Mapping[str, Any], is_blocked: bool) -> Iterator[str]:
    only_where = _options(rule.get("options"))
    action = rule.get("action", "block")
    if action == "ignore":
        yield f"@@{pattern}${only_where}"
    # Another action, such as a placeholder to click, takes the browser's help, and says nothing of what pages need.
    if action != "block":
        return
    if not is_blocked:
        yield f"{pattern}${only_where}"
    if rule.get("exceptions"):
        yield f"@@{pattern}${_options(rule['exceptions'])}"


def _options(where: object) -> str:
    types, domains = (list(map(str, as_list(as_object(where).get(key)))) for key in ("types", "domains"))
    options = ["third-party", *(_TYPES.get(name, name) for name in types)]
    if domains:
        options.append("domain=" + "|".join(domains))
    return ",".join(options)
