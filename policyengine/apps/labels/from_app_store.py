"""fastlane's `app_privacy_details.json` as ticks."""

from collections.abc import Mapping

from policyengine.apps.answers import COLLECTED, LINKED, TRACKING, Claim
from policyengine.apps.labels.entries import contradiction, fields_of, gap, listed, read_term, read_terms, some_types
from policyengine.apps.labels.label import Label
from policyengine.formats.apple.app_store import entry_lines
from policyengine.inputs.document import Document
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import warning
from policyengine.model.knowledge import table


def read_app_store(file: Item, document: Document) -> Label:
    label = Label("apple", file)
    names: Mapping[str, Mapping[str, str]] = table("formats/app-store")
    marks = {"linked": LINKED, "tracks": TRACKING}
    lines = entry_lines(document, len(document.json))
    denials: list[int | None] = []
    unlinked: dict[str, int | None] = {}
    for fields, line in zip(map(fields_of, document.json), lines, strict=True):
        said = read_terms(label, listed(fields.get("data_protections")), list(names["protections"]), line)
        protections = {names["protections"][word] for word in said}
        if "nothing" in protections:
            denials.append(line)
        if protections == {"nothing"} and not fields.get("category"):
            continue
        uses = read_terms(label, listed(fields.get("purposes")), list(names["purposes"]), line)
        if not (category := read_term(label, fields.get("category"), list(names["data"]), line)):
            continue
        if protections.isdisjoint(["linked", "unlinked"]):
            message = f"{category} is not said to be linked to the user, or not"
            label.unread.append(warning("unread", message, "add that to `data_protections`").at(file.source, line))
        if "unlinked" in protections:
            unlinked[category] = line
        if not uses:
            label.gaps.append(gap(file, line, f"your label gives no purpose for {category}"))
        claims = label.claims[names["data"][category]]
        claims.update([COLLECTED], (marks[word] for word in protections & marks.keys()))
        claims.update(Claim("collected", names["purposes"][use]) for use in uses)
    label.says_none = bool(denials) and not label.claims
    if denials and label.claims:
        message = f"it says that nothing is collected, yet names {some_types(label)}"
        label.contradictions.append(contradiction(file, denials[0], message, "remove DATA_NOT_COLLECTED"))
    for category, line in unlinked.items():
        if LINKED in label.claims[names["data"][category]]:
            message = f"it says that {category} is linked to the user, and that it is not"
            label.contradictions.append(contradiction(file, line, message, "keep one of the two"))
    return label
