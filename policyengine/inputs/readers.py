"""The readers of declarations, known here only as entry points."""

from collections.abc import Iterable
from typing import Protocol

from policyengine.inputs.captures import is_capture, no_declaration
from policyengine.inputs.document import Document
from policyengine.inputs.gzipped import unzipped
from policyengine.inputs.plugins import Plugins
from policyengine.model.policy import Policy


class Reader(Protocol):
    """What an entry point in the group `policyengine.readers` names. A module will do.

    With `ON_REQUEST = True`, a reader gets only what no other recognises, and reads a file in a folder or archive
    only if its format is requested. If it takes almost any file that is named, its `is_likely(document)` says which
    of those in a folder are meant for it. The others are tried too, but passed over if it refuses them.

    If `read` skips entries that the file marks as deleted, `deleted(document)` gives an empty `Policy` for each.
    """

    def recognises(self, document: Document) -> bool:
        """Asked of every file in a folder, so it starts from `head`. A broken file of the format is recognised too.

        Raising `InputError` says no, and why: that is shown if the user named the file and no reader knows it.
        """

    def read(self, document: Document) -> Iterable[Policy]:
        """Raises `InputError` if the file cannot be read at all."""


READERS: Plugins[Reader] = Plugins("policyengine.readers", "a privacy declaration")


def policies_in(document: Document, format: str | None = None) -> list[Policy]:
    """Each declaration, marked with its format. That is recognised, unless it is given."""
    if is_capture(document):
        raise no_declaration(document.source)
    document = unzipped(document)
    name = format or READERS.required_format(document)
    policies = READERS.named(name).read(document)
    return [policy if policy.format == name else policy.replace(format=name) for policy in policies]


def deleted_in(document: Document, format: str) -> list[Policy]:
    """The entries that `policies_in` skips. They have names, and no statements."""
    deleted = getattr(READERS.named(format), "deleted", None)
    return list(deleted(document)) if deleted else []


def is_tracker_list(policy: Policy) -> bool:
    """Whether it was read from one."""
    if policy.origin != "listed" or policy.format is None or policy.format not in READERS.names():
        return False
    return hasattr(READERS.named(policy.format), "read_list")
