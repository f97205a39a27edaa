"""Where an app's files do not tell what is collected. A label's silence about those places proves nothing."""

from collections.abc import Iterator

from policyengine.apps.dependency import INSTALL
from policyengine.apps.labels.needs import Needs
from policyengine.model.diagnostics import Diagnostic, error
from policyengine.support.text import counted, listing

_DESCRIBE = "describe what you have reviewed in a file, for --sdk-table"
_DECLARE = "find that out, and put it in your label or your own manifest"


def uncovered(needs: Needs) -> str:
    """The dependencies whose data neither a draft nor a check can take in. Empty if there are none."""
    count = len(needs.unknown) + len(set(silent_manifests(needs)) - needs.own)
    parts = ["1 dependency" if count == 1 else f"{count:,} dependencies"] if count else []
    if needs.unresolved:
        parts.append(f"the dependencies of {counted(len(needs.unresolved), 'statement')} in the build files")
    return listing(parts)


def silent_manifests(needs: Needs) -> list[str]:
    """The names of those that have manifests, none of which says what is collected."""
    speaking = {name for name, it in needs.manifests if it.claims or it.unread_data or it.says_none}
    return list(dict.fromkeys(name for name, _ in needs.manifests if name not in speaking))


def doubts(needs: Needs) -> Iterator[Diagnostic]:
    """Each reason why an app in which no data was found may collect some all the same, with its remedy."""
    absent = [sdk for sdk in needs.unknown if sdk.awaits_install and needs.store == "apple"]
    if absent:
        commands = listing(INSTALL[sdk.dependency.ecosystem] for sdk in absent if sdk.dependency.ecosystem)
        remedy = f"run {commands} in the project" if commands else "install the dependencies"
        yield _doubt(f"not installed: {listing((sdk.dependency.name for sdk in absent), 3)}", remedy)
    if unknown := [sdk.dependency.name for sdk in needs.unknown if not (sdk.awaits_install and absent)]:
        yield _doubt(f"nothing says what is collected by {listing(unknown, 3)}", _DESCRIBE)
    for fault in (unresolved.fault for unresolved in needs.unresolved):
        yield fault._replace(severity="error")
    if silent := silent_manifests(needs):
        yield _doubt(f"the manifest of {listing(silent, 3)} does not say what is collected", _DECLARE)
    if tracking := needs.tracking_without_data():
        yield _doubt(f"the manifest of {listing(tracking, 3)} tracks, but does not say with what data", _DECLARE)
    if needs.store == "apple" and (denying := [sdk for sdk in needs.shipped if sdk.answers_left_undeclared()]):
        names = listing((sdk.dependency.name for sdk in denying), 3)
        yield _doubt(f"the table of SDKs has data for {names} that the manifest does not name", _DECLARE)
    if optional := [need.sdk for need in needs.answers if need.certainty == "optional"]:
        yield _doubt(f"what is collected by {listing(optional, 3)} depends on how the app is written", _DECLARE)


def _doubt(message: str, hint: str) -> Diagnostic:
    return error("not-known", message, hint)
