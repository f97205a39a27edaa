"""One reviewed exception, and the YAML in which a baseline keeps them."""

import json
import math
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypeVar

from policyengine.apps.labels import waivers
from policyengine.apps.labels.waivers import Waiver
from policyengine.audit.naming import identity
from policyengine.audit.practices import VERDICTS, Footprint, Practice, footprint
from policyengine.audit.traffic import WORDS
from policyengine.audit.traits import Traits
from policyengine.formats.apple.sdk_names import sdk_home
from policyengine.inputs.document import Document, PathLike
from policyengine.inputs.records import Record
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.model.elements import CHOICES
from policyengine.model.policy import Policy
from policyengine.model.rules import Verdict
from policyengine.model.vocabulary import ANYTHING, VOCABULARY, Axis, Vocabulary, canonical
from policyengine.support.writing import sole_editor, write_atomically

VERSION = 5

Word = TypeVar("Word", bound=str)

_HEADER = f"""\
# Reviewed exceptions for `policyengine check --baseline`. Each lapses if its declaration goes beyond `reviewed`.
version: {VERSION}
exceptions:
"""

_ENTRY_KEYS = (
    *("declaration", "name", "members", "home", "reason", "expires"),
    *("verdict", "rules", "understood", "domains", "unreadable", "seen", "apis", "cookie_days", "reviewed"),
)

_PRACTICE_KEYS = ("data", "purposes", "recipients", "days", "choice", "on_consent", "flexible")


class Exemption(NamedTuple):
    """One reviewed exception: which declaration, why, and what it allowed at the time."""

    declaration: str
    name: str | None
    reason: str
    footprint: Footprint
    home: str | None = None
    """Where the SDK was, which tells it from another of the same name."""
    source: str | None = None
    """The SDK's manifest, until the entry is given to a baseline."""
    expires: date | None = None
    """The last day on which it holds."""
    traits: Traits = Traits()
    rules: tuple[str, ...] | None = None
    """Those that objected. None if they were not recorded, as before version 4."""
    members: tuple[str, ...] | None = None
    """Of inputs that were judged together, those that failed by themselves."""

    @classmethod
    def of(
        cls, policy: Policy, verdict: Verdict, reason: str, vocabulary: Vocabulary, seen: Iterable[str] = ()
    ) -> "Exemption":
        return cls(
            declaration=identity(policy),
            name=policy.name if policy.vendor else None,
            reason=reason,
            footprint=footprint(policy, verdict, vocabulary, seen),
            source=manifest_of(policy),
            traits=Traits.of(policy),
        )


def manifest_of(policy: Policy) -> str | None:
    return policy.source if policy.sdk else None


def home_of(manifest: PathLike, folder: Path) -> str:
    """From the baseline's folder, so that it is the same in every checkout and from any working folder."""
    return storable(sdk_home(os.path.relpath(manifest, folder))) or "."


def add_entries(path: Path, entries: Sequence[Exemption | Waiver], vocabulary: Vocabulary | None = None) -> None:
    """Appends to the text, so that comments and earlier reviews stay as they are. Processes take turns."""
    with sole_editor(path):
        write_atomically(path, _extended(path, entries, vocabulary))


def _extended(path: Path, entries: Sequence[Exemption | Waiver], vocabulary: Vocabulary | None) -> str:
    old = Document.open(path).text if path.exists() else _HEADER
    # So that an earlier release asks to be upgraded, and does not stumble over a key.
    if entries:
        old = re.sub(r"(?m)^(version: *)[1-4]\b", rf"\g<1>{VERSION}", old, count=1)
    indent = re.search(r"^( *)- ", old, re.MULTILINE)
    added = ""
    for entry in dict.fromkeys(_placed(entry, path.parent) for entry in entries):
        lines = entry.lines() if isinstance(entry, Waiver) else _lines(entry, vocabulary or VOCABULARY)
        added += "".join(line + "\n" for line in lines)
    text = old.rstrip("\n") + "\n" + textwrap.indent(added, indent[1] if indent else "  ")
    try:
        read_entries(Document(text.encode(), str(path)), vocabulary)
    except InputError as failure:
        hint = "make `exceptions:` the last key, with each entry under it after a dash"
        message = f"cannot add to it: {failure.diagnostics[0].message}"
        raise InputError(error("bad-value", message, hint).at(str(path))) from None
    return text


def _placed(entry: Exemption | Waiver, folder: Path) -> Exemption | Waiver:
    if isinstance(entry, Exemption) and entry.source:
        return entry._replace(home=home_of(entry.source, folder), source=None)
    return entry


def storable(text: str) -> str:
    """YAML holds no control character or half of a surrogate pair."""
    return "".join(character if character.isprintable() else " " for character in text).strip()


def _lines(entry: Exemption, vocabulary: Vocabulary) -> Iterator[str]:
    def text(value: str) -> str:
        return json.dumps(storable(value), ensure_ascii=False)

    def names(axis: Axis, values: Iterable[str]) -> str:
        return "[" + ", ".join(name if vocabulary.knows(axis, name) else text(ANYTHING) for name in values) + "]"

    yield f"- declaration: {text(entry.declaration)}"
    if entry.name:
        yield f"  name: {text(entry.name)}"
    if entry.home:
        yield f"  home: {text(entry.home)}"
    yield f"  reason: {text(entry.reason)}"
    if entry.expires:
        yield f"  expires: {entry.expires}"
    yield f"  verdict: {entry.footprint.verdict}"
    if entry.rules is not None:
        yield f"  rules: [{', '.join(map(text, entry.rules))}]"
    if entry.members is not None:
        yield f"  members: [{', '.join(map(text, entry.members))}]"
    if not entry.footprint.understood:
        yield "  understood: false"
    yield f"  domains: [{', '.join(map(text, entry.footprint.domains or ()))}]"
    yield f"  unreadable: [{', '.join(map(text, entry.footprint.unreadable or ()))}]"
    if entry.footprint.seen:
        yield f"  seen: [{', '.join(entry.footprint.seen)}]"
    if entry.traits.apis is not None:
        yield f"  apis: [{', '.join(map(text, entry.traits.apis))}]"
    if entry.traits.cookie_days is not None:
        yield f"  cookie_days: {entry.traits.cookie_days:.4f}".rstrip("0").rstrip(".")
    yield "  reviewed:" if entry.footprint.practices else "  reviewed: []"
    for practice in entry.footprint.practices:
        yield f"    - data: {names('data', practice.data)}"
        yield f"      purposes: {names('purpose', practice.purposes)}"
        yield f"      recipients: {names('recipient', practice.recipients)}"
        if practice.days < math.inf:
            yield f"      days: {practice.days:.2f}".rstrip("0").rstrip(".")
        if practice.choice != "always":
            yield f"      choice: {practice.choice}"
        if practice.on_consent:
            yield "      on_consent: true"
        if practice.flexible:
            yield "      flexible: true"


def read_entries(document: Document, vocabulary: Vocabulary | None) -> list[Exemption | Waiver]:
    """Without a vocabulary, only the waivers."""
    fields = document.records.fields(("version", "exceptions"), required=["version"])
    if fields["version"].number() > VERSION:
        raise fields["version"].failure("a later release wrote this baseline", "upgrade policyengine")
    entries: list[Exemption | Waiver] = []
    for record in fields["exceptions"].items() if "exceptions" in fields else ():
        if isinstance(record.value, dict) and waivers.KEY in record.value:
            entries.append(Waiver.read(record))
        elif vocabulary is not None:
            entries.append(_entry(record, vocabulary))
    return entries


def _entry(record: Record, vocabulary: Vocabulary) -> Exemption:
    fields = record.fields(_ENTRY_KEYS, required=["declaration", "reason", "verdict", "reviewed"])
    if not (reason := fields["reason"].text()):
        raise fields["reason"].failure("the reason is empty", "say why this exception is acceptable")
    reviewed = Footprint(
        practices=tuple(_practice(practice, vocabulary) for practice in fields["reviewed"].items()),
        verdict=_one_of(fields["verdict"], VERDICTS),
        understood=fields["understood"].boolean() if "understood" in fields else True,
        domains=tuple(word.text().lower() for word in fields["domains"].words()) if "domains" in fields else None,
        seen=tuple(_one_of(word, list(WORDS)) for word in fields["seen"].words()) if "seen" in fields else (),
        unreadable=tuple(word.text() for word in fields["unreadable"].items()) if "unreadable" in fields else None,
    )
    return Exemption(
        declaration=fields["declaration"].text(),
        name=fields["name"].text() if "name" in fields else None,
        reason=reason,
        footprint=reviewed,
        home=fields["home"].text() if "home" in fields else None,
        expires=fields["expires"].date() if "expires" in fields else None,
        rules=tuple(rule.text() for rule in fields["rules"].items()) if "rules" in fields else None,
        members=tuple(name.text() for name in fields["members"].items()) if "members" in fields else None,
        traits=Traits(
            apis=tuple(word.text() for word in fields["apis"].words()) if "apis" in fields else None,
            cookie_days=fields["cookie_days"].number() if "cookie_days" in fields else None,
        ),
    )


def _one_of(record: Record, known: Sequence[Word]) -> Word:
    for word in known:
        if canonical(word) == canonical(record.text()):
            return word
    raise record.failure(f"{quote(record.text())} is not allowed here", suggest(record.text(), known))


def _practice(record: Record, vocabulary: Vocabulary) -> Practice:
    fields = record.fields(_PRACTICE_KEYS, required=["data", "purposes", "recipients"])

    def names(key: str, axis: Axis) -> tuple[str, ...]:
        words = {canonical(word.text()): word for word in fields[key].words()}
        for name, word in words.items():
            # An unknown name may be anything, so a slip of the pen would excuse everything.
            if name != ANYTHING and not vocabulary.knows(axis, name):
                raise InputError(word.place(vocabulary.unknown(axis, name)))
        return tuple(words)

    return Practice(
        data=names("data", "data"),
        purposes=names("purposes", "purpose"),
        recipients=names("recipients", "recipient"),
        days=fields["days"].number() if "days" in fields else math.inf,
        choice=_one_of(fields["choice"], CHOICES) if "choice" in fields else "always",
        on_consent=fields["on_consent"].boolean() if "on_consent" in fields else False,
        flexible=fields["flexible"].boolean() if "flexible" in fields else False,
    )
