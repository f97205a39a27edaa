"""Reviewed exceptions. Each records what was reviewed, and holds only while the declaration is no worse than that."""

import json
import math
import os
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from policyengine.apps.labels import waivers
from policyengine.apps.labels.waivers import Waiver
from policyengine.audit.findings import Review
from policyengine.audit.naming import CAPTURE, host_family, identity
from policyengine.audit.practices import VERDICTS, Footprint, Practice, footprint, worsening
from policyengine.audit.traffic import WORDS
from policyengine.audit.traits import Traits
from policyengine.formats.apple.sdk_names import sdk_home, sdk_name
from policyengine.inputs.document import Document, PathLike
from policyengine.inputs.names import is_manifest
from policyengine.inputs.records import Record
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.model.elements import CHOICES
from policyengine.model.policy import Policy
from policyengine.model.rules import Verdict
from policyengine.model.vocabulary import ANYTHING, VOCABULARY, Axis, Vocabulary, canonical
from policyengine.support.periods import is_past
from policyengine.support.writing import sole_editor, write_atomically

if TYPE_CHECKING:
    from policyengine.apps.labels.omissions import Omission

VERSION = 5

Word = TypeVar("Word", bound=str)

_HEADER = f"""\
# Reviewed exceptions for `policyengine check --baseline`. Each lapses if its declaration goes beyond `reviewed`.
version: {VERSION}
exceptions:
"""
_LINE = re.compile(r" \(line \d+\)$")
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
            source=_manifest(policy),
            traits=Traits.of(policy),
        )


class Baseline:
    """The exceptions of one file, to hold declarations against."""

    def __init__(self, entries: Iterable[Exemption | Waiver], vocabulary: Vocabulary, folder: Path = Path()) -> None:
        self._vocabulary = vocabulary
        # Settled now, since a worker on another machine has another working folder.
        self._working_folder, self._folder = Path.cwd(), folder.absolute()
        self._entries: dict[str, list[Exemption]] = defaultdict(list)
        self._by_file: dict[str, list[Exemption]] = defaultdict(list)
        """The exceptions for what is known only by its line."""
        self._waivers: list[Waiver] = []
        for entry in entries:
            if isinstance(entry, Waiver):
                self._waivers.append(entry)
            else:
                self._entries[entry.declaration].append(entry)
                if _LINE.search(entry.declaration):
                    self._by_file[_LINE.sub("", entry.declaration)].append(entry)

    @classmethod
    def load(cls, path: PathLike, vocabulary: Vocabulary) -> "Baseline":
        return cls(_entries(Document.open(path), vocabulary), vocabulary, Path(path).parent)

    @classmethod
    def load_waivers(cls, path: PathLike) -> "Baseline":
        """Only the exceptions for labels. The others may name units that only the user's actions file knows."""
        return cls(_entries(Document.open(path), None), VOCABULARY)

    def review_omission(self, omission: "Omission") -> Review | None:
        own = (waiver for waiver in reversed(self._waivers) if waiver.is_about(omission))
        reviews = [_review(waiver, waiver.lapsed(omission)) for waiver in own]
        return min(reviews, key=lambda review: not review.holds, default=None)

    def _with_wide_wildcard(self, host: Policy) -> list[Exemption]:
        """Before version 4, `*` was written for every label with a digit, and it still stands for those there."""
        pattern = host_family(host.name or "", lambda label: any(map(str.isdecimal, label)))
        return [entry for entry in self._entries.get(f"host {pattern}", ()) if entry.rules is None]

    def _homes(self, manifest: str) -> list[str]:
        """An archive of the project stands for the baseline's folder, with or without a folder around its files."""
        homes = [_home(self._working_folder / manifest, self._folder)]
        if member := manifest.partition("!/")[2]:
            homes += [_home(self._folder / path, self._folder) for path in (member, member.split("/", 1)[-1])]
        return homes

    def review(
        self,
        policy: Policy,
        verdict: Verdict,
        seen: Iterable[str] = (),
        objections: Sequence[str] = (),
        members: Sequence[str] = (),
    ) -> Review | None:
        """The newest exception that holds, or else the newest that has lapsed."""
        manifest = _manifest(policy)
        # A manifest that is named by itself is called after its framework, and in a project after its package.
        names = dict.fromkeys([identity(policy), sdk_name(manifest) if manifest and is_manifest(manifest) else None])
        entries = [entry for name in filter(None, names) for entry in self._entries.get(_storable(name), ())]
        if policy.format == CAPTURE:
            entries = [*self._with_wide_wildcard(policy), *entries]
        on_any_line = self._by_file.get(_LINE.sub("", identity(policy)), ()) if _LINE.search(identity(policy)) else ()
        if verdict == "accept" or not (entries or on_any_line):
            return None
        now = footprint(policy, verdict, self._vocabulary, seen)
        # A header that has moved to another line keeps its exception.
        if not (entries := entries + [it for it in on_any_line if set(it.footprint.practices) == set(now.practices)]):
            return None
        homes = self._homes(manifest) if manifest else []
        if not (own := [entry for entry in entries if entry.home in (None, *homes)]):
            return Review(entries[-1].reason, (f"it is for the one in {entries[-1].home}",))
        reviews = []
        for entry in reversed(own):
            worse = worsening(entry.footprint, now, self._vocabulary) | entry.traits.worsening(Traits.of(policy))
            if unreviewed := _unreviewed(objections, entry):
                worse["rules that newly object"] = unreviewed
            if entry.members is not None and (added := set(map(_storable, members)) - set(entry.members)):
                worse["newly failing"] = sorted(added)
            if policy.format == CAPTURE and "*" in entry.declaration:
                entry = entry._replace(reason=f"{entry.reason} (for any {entry.declaration})")
            reviews.append(_review(entry, [f"{heading}: {', '.join(names)}" for heading, names in worse.items()]))
        return next((review for review in reviews if review.holds), reviews[0])


def _unreviewed(objections: Sequence[str], entry: Exemption) -> list[str]:
    """They are counted, since two rules may have one description."""
    if entry.rules is None:
        return []
    added = Counter(map(_rule_name, objections)) - Counter(map(_rule_name, entry.rules))
    return [f"“{name}”" for name in added]


def _rule_name(words: str) -> str:
    return " ".join(_storable(words).split())


def _review(entry: Exemption | Waiver, worse: Sequence[str]) -> Review:
    if entry.expires and is_past(entry.expires):
        return Review(entry.reason, (f"expired on {entry.expires}", *worse))
    return Review(entry.reason, tuple(worse))


def _manifest(policy: Policy) -> str | None:
    return policy.source if policy.sdk else None


def _home(manifest: PathLike, folder: Path) -> str:
    """From the baseline's folder, so that it is the same in every checkout and from any working folder."""
    return _storable(sdk_home(os.path.relpath(manifest, folder))) or "."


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
        _entries(Document(text.encode(), str(path)), vocabulary)
    except InputError as failure:
        hint = "make `exceptions:` the last key, with each entry under it after a dash"
        message = f"cannot add to it: {failure.diagnostics[0].message}"
        raise InputError(error("bad-value", message, hint).at(str(path))) from None
    return text


def _placed(entry: Exemption | Waiver, folder: Path) -> Exemption | Waiver:
    if isinstance(entry, Exemption) and entry.source:
        return entry._replace(home=_home(entry.source, folder), source=None)
    return entry


def _storable(text: str) -> str:
    """YAML holds no control character or half of a surrogate pair."""
    return "".join(character if character.isprintable() else " " for character in text).strip()


def _lines(entry: Exemption, vocabulary: Vocabulary) -> Iterator[str]:
    def text(value: str) -> str:
        return json.dumps(_storable(value), ensure_ascii=False)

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


def _entries(document: Document, vocabulary: Vocabulary | None) -> list[Exemption | Waiver]:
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
