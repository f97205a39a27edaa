"""A TCF vendor's disclosure of what it stores on devices, and of the domains that it uses."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from policyengine.formats import tcf_terms as tcf
from policyengine.formats.reading import Reading, is_json_with, shown
from policyengine.formats.tcf_terms import Use
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import error, unreadable, warning
from policyengine.model.elements import Broad, Choice
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement

_KEYS = ("disclosures", "domains", "sdks")
_ENTRY_KEYS = (
    *("identifier", "type", "maxAgeSeconds", "cookieRefresh", "domain", "domains"),
    *("purposes", "specialPurposes", "description", "optOut"),
)
_DEVICE_STORAGE = tcf.PURPOSES.meanings["1"]
_COOKIE = tcf.STORAGE.meanings["cookie"]
_SAVING_CHOICES = tcf.SPECIAL_PURPOSES.meanings["3"]


def recognises(document: Document) -> bool:
    return is_json_with(document, ["disclosures"], _fits)


def _fits(root: object) -> bool:
    if not isinstance(root, dict) or "disclosures" not in root:
        return False
    if not (entries := root["disclosures"]):
        return root.keys() <= set(_KEYS) or "domains" in root
    return isinstance(entries, list) and any(
        isinstance(entry, dict) and entry.keys() & {"identifier", "maxAgeSeconds"} for entry in entries
    )


def read(document: Document) -> Iterator[Policy]:
    if not isinstance(document.json, dict):
        raise document.failure(error("bad-value", "a disclosure is a JSON object", "it needs `disclosures`"), 1)
    reading = Reading(document.source)
    fields = reading.fields(document.json, _KEYS, weighty="discl")
    entries = [reading.fields(it, _ENTRY_KEYS, weighty="purp") for it in reading.items(fields, "disclosures")]
    declared = [statement for entry in entries for statement in _statements(entry, reading)]
    if not declared:
        message = "it stores nothing on the device, and does not say what it collects"
        reading.note(warning("no-statement", message, "check its entry in the vendor list"))
    domains = [it.get("domain") if isinstance(it, dict) else it for it in reading.items(fields, "domains")]
    for entry in entries:
        domains += reading.items(entry, "domains") + ([entry["domain"]] if entry.get("domain") else [])
    # A bare * stands for the publisher's own site.
    hosts = [reading.host(domain) for domain in domains if domain != "*"]
    opt_outs = (it.get("identifier") for it in entries if it.get("optOut") is True and it.get("type") == "cookie")
    names = tuple(dict.fromkeys(name for name in opt_outs if isinstance(name, str) and name.strip("*")))
    yield reading.policy(
        declared,
        hosts=hosts,
        format="tcf-disclosure",
        opt_out_cookies=names,
        cookie_days=_cookie_days(entries),
        scope="what it stores on your device",
    )


def _cookie_days(entries: list[dict[str, Any]]) -> float:
    """Storage of a type that cannot be read may be a cookie."""
    cookies = (entry for entry in entries if tcf.STORAGE.meant_by(str(entry.get("type"))) not in ("web", "app"))
    ages = (tcf.days_from(cookie.get("maxAgeSeconds")) for cookie in cookies)
    return max((math.inf if days is None else days for days in ages), default=0)


def joined(vendor: Policy, disclosure: Policy) -> Policy:
    """A vendor's declaration, with the hosts and the `opt_out_cookies` of its disclosure."""
    return vendor.replace(hosts=disclosure.hosts, opt_out_cookies=disclosure.opt_out_cookies)


def _longest_stay(cookie: Mapping[str, Any], reading: Reading) -> float | None:
    """In days. A cookie that may be refreshed starts its age anew each time, unless it ends with the session."""
    days, refresh = tcf.days_from(cookie.get("maxAgeSeconds")), cookie.get("cookieRefresh")
    checks = [
        ("maxAgeSeconds", days is not None, "give a number of seconds, or 0 for the session"),
        ("cookieRefresh", isinstance(refresh, bool), "give true or false"),
    ]
    for key, is_valid, hint in checks:
        if not is_valid:
            value = cookie.get(key)
            code, problem = ("missing-key", "is missing") if value is None else ("bad-value", f"is {shown(value)}")
            reading.note(warning(code, f"{key} of the cookie {shown(cookie.get('identifier', ''))} {problem}", hint))
    return days if refresh is False or days == 0 else None


def _statements(entry: Mapping[str, Any], reading: Reading) -> Iterator[Statement]:
    storage = reading.meaning(tcf.STORAGE, entry.get("type", ""))
    days = _longest_stay(entry, reading) if storage is _COOKIE else None
    purposes = [reading.meaning(tcf.PURPOSES, it) for it in reading.items(entry, "purposes")]
    special = [reading.meaning(tcf.SPECIAL_PURPOSES, it) for it in reading.items(entry, "specialPurposes")]
    if not purposes and not special:
        if entry.get("optOut") is True:
            special = [_SAVING_CHOICES]
        elif entry.get("purposes") == []:
            # It claims none of the framework's purposes, so advertising may not be alleged. Nor is its use known.
            message = f"the purposes of {shown(entry.get('identifier', ''))} are blank"
            reading.note(
                unreadable("no-purpose", message, "list its `purposes`, or set `optOut` if it records a refusal")
            )
            special = [tcf.UNKNOWN_USE]
        else:
            reading.note(warning("no-purpose", "an entry gives no purpose; it may have any", "list its `purposes`"))
            special = [tcf.ANY_PURPOSE]
    choice: Choice = "opt-in" if _DEVICE_STORAGE in purposes else "always"
    uses = [Use(meaning, choice, days) for meaning in purposes] + [Use(meaning, "always", days) for meaning in special]
    if storage is _COOKIE or "label" not in storage:
        return tcf.statements(storage["data"], uses)
    # It may hold an ID, but the disclosure does not say that it does.
    [unit] = storage["data"]
    return tcf.statements([Broad(f"whatever it keeps in {storage['label']}", (unit,), recorded_as=unit)], uses)
