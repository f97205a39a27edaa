"""The file to upload: the app's own answers, and what its SDKs add to them."""

import json
import plistlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from policyengine.apps.answers import LINKED, TRACKING, Claim, purposes
from policyengine.apps.labels.label import Form, Label
from policyengine.apps.labels.needs import Needs
from policyengine.apps.labels.omissions import described
from policyengine.apps.labels.play_form import PlayForm
from policyengine.apps.labels.unknowns import doubts
from policyengine.inputs.document import Document
from policyengine.inputs.readers import policies_in
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote, raise_errors
from policyengine.model.knowledge import table
from policyengine.support.text import listing

_KEPT = "your label"
_FOR_SDKS_ONLY = ("0A2A.1", "C56D.1")


def unread_faults(label: Label) -> Iterator[Diagnostic]:
    """An error for each answer that would be lost if a draft took the label's place."""
    yield from (fault._replace(severity="error") for fault in label.unread)
    for entry in label.unread_data:
        if entry.has_unknown_words:
            message = f"this entry is not in the store's terms: {entry.says}"
            yield error("unread", message, "`policyengine validate` says more").at(entry.source, entry.line)


def _settled(contradiction: Diagnostic) -> str:
    place = f" at line {contradiction.line}" if contradiction.line else ""
    return f"Your label contradicts itself{place}: {contradiction.message}. Check what the draft makes of that."


class NotKnownError(InputError):
    """A draft would say that nothing is collected, and the project's files do not show that."""


def _refuse_if_in_doubt(needs: Needs) -> None:
    if found := list(doubts(needs)):
        message = "no draft is written, since it would say that nothing is collected, and that is not known"
        hint = (
            "mend what follows, or put the app's own data in your label or manifest; "
            "if you know that nothing is collected, give --nothing-collected"
        )
        raise NotKnownError(error("not-known", message, hint), *found)


def _saying_none(needs: Needs) -> list[str]:
    """What a draft with no data rests on, where the team has not vouched for it."""
    names = [f"{name} (its manifest)" for name, manifest in needs.manifests if manifest.says_none]
    if any(sdk.entries and not (sdk.has_manifest and needs.store == "apple") for sdk in needs.shipped):
        names.append("the table of SDKs")
    return names or ["finding no dependency that ships"]


class Draft:
    """`origins` says who brings each type of data. `notes` says what is left for the team to do.

    With `nothing_collected`, the team vouches for that, whatever its files leave unknown.
    """

    def __init__(
        self,
        form: Form,
        filed: Label | None,
        needs: Needs,
        answers: Sequence[str] = (),
        nothing_collected: bool = False,
    ) -> None:
        self.label = Label(form)
        self.origins: dict[str, list[str]] = defaultdict(list)
        self.api_origins: dict[str, list[str]] = defaultdict(list)
        self.notes: list[str] = []
        self._filed = filed
        self._vouched_by = ["--nothing-collected"] if nothing_collected else []
        # A manifest speaks only for its own code, and a store's label for the whole app.
        if filed and filed.says_none and filed.form != "apple-manifest":
            self._vouched_by.append(_KEPT)
        if filed:
            # What cannot be read would be lost when the draft replaces the label.
            raise_errors(unread_faults(filed))
            self.label.claims.update(filed.widest_claims())
            self.notes += map(_settled, filed.contradictions)
        # What is only carried over from the other store adds nothing where the label has an answer already.
        for need in sorted(needs.firm, key=lambda need: need.answer.is_carried_over):
            claims = self.label.claims[need.answer.type]
            if not need.answer.firm_claims <= claims:
                claims |= need.answer.claims
            self.origins[need.answer.type].append(str(need))
        if needs.unread and not self.label.claims:
            message = "a draft would say that nothing is collected, but a manifest declares {}"
            hint = "put the type that it stands for in your label or your own manifest, and draft again"
            entries = [entry for entries in needs.unread.values() for entry in entries]
            raise InputError(*(error("unread", message.format(it.says), hint).at(it.source, it.line) for it in entries))
        self.label.says_none = not self.label.claims
        if form == "play":
            self.text = self._play(filed, answers)
        else:
            self._give_purposes()
            self.text = self._app_store() if form == "apple" else self._manifest(filed, needs)
        if nothing_collected and not self.label.says_none:
            types = listing(map(self.label.type_id, sorted(self.label.claims)), 3)
            message = f"the draft has {types}" if types else "your own answer is that data is collected"
            raise InputError(error("contradiction", message, "leave this option out").at("--nothing-collected"))
        if self.label.says_none and not self._vouched_by:
            _refuse_if_in_doubt(needs)
            if needs.own.isdisjoint(name for name, _ in needs.manifests):
                self.notes.append("Nothing tells what your own code collects. Add that before you upload the draft.")
        self._saying_none = self._vouched_by or _saying_none(needs)

    def faults(self) -> list[Diagnostic]:
        """What validating it finds, such as a question of Play's that only the team can answer."""
        return [
            fault for policy in policies_in(Document(self.text.encode(), "the draft")) for fault in policy.diagnostics
        ]

    def lines(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each line of the label, with what it says and who brings it."""
        if self.label.says_none:
            yield "The draft says", "nothing is collected", self._saying_none
        for type in sorted(self.label.claims, key=self.label.type_id):
            says = described(self.label.claims[type], self.label) or "ticked, with nothing said of its use"
            yield self.label.type_id(type), says, [*self._credit(type), *self.origins[type]]
        for api, reasons in sorted(self.label.api_reasons.items()):
            yield table("formats/apple")["api_prefix"] + api, ", ".join(reasons), self.api_origins[api]

    def _credit(self, type: str) -> Iterator[str]:
        """The team's label, for no more than it says."""
        if self._filed is None or type not in self._filed.claims:
            return
        said = self._filed.claims[type]
        if said == self.label.claims[type]:
            yield _KEPT
        else:
            yield f"{_KEPT} (only: {described(said, self.label) or 'ticked'})"

    def _play(self, filed: Label | None, answers: Sequence[str]) -> str:
        play = PlayForm(filed.file if filed else None)
        play.fill_in(self.label.claims, answers)
        self.label.says_none = not play.says_data_is_collected
        if play.is_first_answer_given:
            self._vouched_by.append("--answer")
        if play.cleared:
            cleared = listing(play.cleared, len(play.cleared))
            self.notes.append(f"Of answers that rule each other out, the draft drops {cleared}.")
        by_types: dict[str, list[str]] = defaultdict(list)
        for answer, types in play.assumed.items():
            if types:
                by_types[listing(sorted(types), len(types))].append(answer)
        for names, assumed in by_types.items():
            self.notes.append(f"With no answer of yours to go by, the draft marks {names} as {listing(assumed)}.")
        if columns := listing(quote(it) if it.strip() else "one without a heading" for it in play.added_columns):
            self.notes.append(f"Your own columns are kept ({columns}). Remove them from the copy that you upload.")
        return play.text()

    def _give_purposes(self) -> None:
        for type, claims in self.label.claims.items():
            if not purposes(claims):
                claims.add(Claim("collected", "Other"))
                self.notes.append(f"No purpose is known for {self.label.type_id(type)}, so it has other purposes.")

    def _app_store(self) -> str:
        entries: list[dict[str, Any]] = []
        for type in sorted(self.label.claims, key=self.label.type_id):
            claims = self.label.claims[type]
            protections = ["DATA_LINKED_TO_YOU" if LINKED in claims else "DATA_NOT_LINKED_TO_YOU"]
            if TRACKING in claims:
                protections.append("DATA_USED_TO_TRACK_YOU")
            uses = sorted(map(self.label.purpose_id, purposes(claims)))
            entries.append({"category": self.label.type_id(type), "purposes": uses, "data_protections": protections})
        return json.dumps(entries or [{"data_protections": ["DATA_NOT_COLLECTED"]}], indent=2) + "\n"

    def _manifest(self, filed: Label | None, needs: Needs) -> str:
        label = self.label
        manifests = [(_KEPT, filed), *needs.manifests] if filed else needs.manifests
        for name, manifest in manifests:
            for api, reasons in manifest.api_reasons.items():
                if reasons:
                    label.api_reasons[api] = sorted({*label.api_reasons[api], *reasons})
                    self.api_origins[api].append(name)
        if wrappers := [it for reasons in label.api_reasons.values() for it in reasons if it in _FOR_SDKS_ONLY]:
            self.notes.append(f"Apple means {listing(wrappers)} for an SDK's own manifest, not for an app's.")
        label.domains = sorted({*needs.domains, *(filed.domains if filed else ())})
        # Apple refuses the flag without a domain, and ad SDKs name none, since iOS would block it.
        label.tracks = bool(label.domains)
        says_so = any(manifest.tracks for _, manifest in manifests)
        if not label.tracks and (says_so or any(TRACKING in claims for claims in label.claims.values())):
            self.notes.append(
                "The app tracks, but no tracking domain is known. NSPrivacyTracking is false, as Apple then requires."
            )
        root = {
            "NSPrivacyTracking": label.tracks,
            "NSPrivacyTrackingDomains": label.domains,
            "NSPrivacyCollectedDataTypes": [
                {
                    "NSPrivacyCollectedDataType": label.type_id(type),
                    "NSPrivacyCollectedDataTypeLinked": LINKED in claims,
                    "NSPrivacyCollectedDataTypeTracking": TRACKING in claims,
                    "NSPrivacyCollectedDataTypePurposes": list(map(label.purpose_id, purposes(claims))),
                }
                for type, claims in sorted(label.claims.items())
            ],
            "NSPrivacyAccessedAPITypes": [
                {
                    "NSPrivacyAccessedAPIType": table("formats/apple")["api_prefix"] + api,
                    "NSPrivacyAccessedAPITypeReasons": reasons,
                }
                for api, reasons in sorted(label.api_reasons.items())
            ],
        }
        # Apple refuses these two when they are empty.
        for key in ("NSPrivacyTrackingDomains", "NSPrivacyAccessedAPITypes"):
            if not root[key]:
                del root[key]
        return plistlib.dumps(root, sort_keys=False).decode()
