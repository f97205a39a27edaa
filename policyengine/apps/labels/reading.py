"""Reads labels and manifests as ticks. The formats' own readers judge first whether a file can be trusted."""

from collections.abc import Iterator

from policyengine.apps.labels.from_app_store import read_app_store
from policyengine.apps.labels.from_manifest import read_manifest
from policyengine.apps.labels.from_play import read_play
from policyengine.apps.labels.label import Label
from policyengine.apps.project import Project, document_of
from policyengine.formats.apple import expo
from policyengine.formats.apple.plist import parse_plist
from policyengine.inputs.document import Document
from policyengine.inputs.items import Item
from policyengine.inputs.readers import READERS, policies_in
from policyengine.inputs.tables import WORKBOOK
from policyengine.model.diagnostics import InputError, error, raise_errors


def documents_in(project: Project, *formats: str) -> Iterator[Item]:
    """The app's own files that are in one of these formats, by the names of their readers."""
    for item in project.documents:
        try:
            if item.faults:
                raise InputError(*item.faults)
            with item.open() as stream:
                if READERS.format_of(Document.streamed(stream, item.source)) in formats:
                    yield item
        except (OSError, InputError):
            if item.has_declaration_name():
                yield item


def read_label(file: Item) -> Label:
    """Raises `InputError` for a file that is no label, or that has an error."""
    document = document_of(file)
    policy, *_ = policies_in(document)
    # A form that is not filled in yet is where a draft starts, and omits everything.
    raise_errors(fault for fault in policy.diagnostics if fault.code != "no-statement")
    if policy.format == "app-store":
        label = read_app_store(file, document)
    elif policy.format == "play":
        label = read_play(file)
    elif policy.format in ("apple", "expo"):
        label = read_manifest(file, expo.manifest_in(document) if policy.format == "expo" else parse_plist(document))
    else:
        hint = "give fastlane's app_privacy_details.json, a PrivacyInfo.xcprivacy, or Play's Data safety export"
        raise document.failure(error("not-a-label", "this is not a store's label", hint))
    label.is_rewritable = policy.format != "expo" and not document.start.startswith(WORKBOOK)
    label.extras += [f"the {fault.message}" for fault in policy.diagnostics if fault.code == "unknown-key"]
    if policy.format == "apple" and b"<!--" in document.data:
        label.extras.append("the comments")
    return label
