"""Reviewed exceptions. Each records what was reviewed, and holds only while the declaration is no worse than that."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from policyengine.apps.labels.waivers import Waiver
from policyengine.audit.exemptions import Exemption, home_of, manifest_of, read_entries, storable
from policyengine.audit.findings import Review
from policyengine.audit.naming import CAPTURE, host_family, identity
from policyengine.audit.practices import footprint, worsening
from policyengine.audit.traits import Traits
from policyengine.formats.apple.sdk_names import sdk_name
from policyengine.inputs.document import Document, PathLike
from policyengine.inputs.names import is_manifest
from policyengine.model.policy import Policy
from policyengine.model.rules import Verdict
from policyengine.model.vocabulary import VOCABULARY, Vocabulary
from policyengine.support.periods import is_past

if TYPE_CHECKING:
    from policyengine.apps.labels.omissions import Omission


_LINE = re.compile(r" \(line \d+\)$")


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
        return cls(read_entries(Document.open(path), vocabulary), vocabulary, Path(path).parent)

    @classmethod
    def load_waivers(cls, path: PathLike) -> "Baseline":
        """Only the exceptions for labels. The others may name units that only the user's actions file knows."""
        return cls(read_entries(Document.open(path), None), VOCABULARY)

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
        homes = [home_of(self._working_folder / manifest, self._folder)]
        if member := manifest.partition("!/")[2]:
            homes += [home_of(self._folder / path, self._folder) for path in (member, member.split("/", 1)[-1])]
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
        manifest = manifest_of(policy)
        # A manifest that is named by itself is called after its framework, and in a project after its package.
        names = dict.fromkeys([identity(policy), sdk_name(manifest) if manifest and is_manifest(manifest) else None])
        entries = [entry for name in filter(None, names) for entry in self._entries.get(storable(name), ())]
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
            if entry.members is not None and (added := set(map(storable, members)) - set(entry.members)):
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
    return " ".join(storable(words).split())


def _review(entry: Exemption | Waiver, worse: Sequence[str]) -> Review:
    if entry.expires and is_past(entry.expires):
        return Review(entry.reason, (f"expired on {entry.expires}", *worse))
    return Review(entry.reason, tuple(worse))
