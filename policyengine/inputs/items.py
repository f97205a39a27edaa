"""One piece of work: a file that may hold declarations."""

import io
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from policyengine.inputs.captures import held_whole, is_capture, no_declaration
from policyengine.inputs.document import Document, read_file, unreadable
from policyengine.inputs.gzipped import unzipped
from policyengine.inputs.names import may_be_crawl
from policyengine.inputs.readers import READERS, deleted_in, policies_in
from policyengine.model.diagnostics import Diagnostic, InputError, error
from policyengine.model.policy import Policy


class Contents(NamedTuple):
    """What an item holds. With no policies, it was passed over."""

    policies: list[Policy]
    unrequested: str | None = None
    """Its format, if it was passed over because that is read only on request."""
    capture: "Item | None" = None
    """Where to read it from, if it holds web traffic. That has no policies, and may be too large to read here."""
    deleted: Sequence[Policy] = ()
    """The entries that the file marks as deleted, by name alone."""


class Item(NamedTuple):
    """A file, a member of an archive or a record of a crawl. It pickles, so any process can read it."""

    source: str
    """Its name in results. A member of an archive is `archive!/member`."""
    path: str | None = None
    """The file on disk that it is, or is in."""
    data: bytes | None = None
    """Its content, if that is not to be read from `path`."""
    within: str | None = None
    """Its place in the folder or archive where it was found. None if the user named it."""
    faults: tuple[Diagnostic, ...] = ()
    """Why it cannot be read, if that is known already."""
    url: str | None = None
    """The address that it was found at, by a crawl or by `check URL`."""
    policies: tuple[Policy, ...] | None = None
    """Its declarations, if they are read already. Empty if it is known to hold none."""
    file_name: str | None = None
    """For a record of a crawl, the file that it stands for, or empty. The crawl's own path says nothing of it."""

    def declarations(self, input_format: str | None = None) -> list[Policy]:
        """Empty for a file that was found, not named, and is no declaration. Raises `InputError`."""
        contents = self.read(input_format)
        if contents.capture and self.within is None:
            raise no_declaration(self.source)
        return contents.policies

    def read(self, input_format: str | None = None, requested: Collection[str] = ()) -> Contents:
        """`requested` names the formats to read here that are otherwise read only from a named file."""
        if self.faults:
            raise InputError(*self.faults)
        if self.policies is not None:
            return Contents(list(self.policies))
        try:
            with self.open() as stream:
                document = Document.streamed(stream, self.source)
                if self.file_name is not None:
                    document.file_name = self.file_name
                if is_capture(document):
                    return Contents([], capture=self if stream.seekable() else self._held(document, stream))
                if self.within is None:
                    return _contents(unzipped(document), input_format)
                return _found_in(unzipped(document), input_format, requested)
        except OSError as failure:
            raise unreadable(self.source, failure) from None

    def _held(self, document: Document, rest: IO[bytes]) -> "Item":
        """A pipe cannot be opened again."""
        return self._replace(data=held_whole(document.start, rest, self.source))

    def open(self) -> IO[bytes]:
        return Path(self.path or self.source).open("rb") if self.data is None else io.BytesIO(self.data)

    def loaded(self) -> "Item":
        """With its content, for a machine that cannot see the file."""
        if self.faults or self.data is not None or self.policies is not None:
            return self
        try:
            return self._replace(data=read_file(self.path or self.source))
        except InputError as failure:
            return self._replace(faults=failure.diagnostics)

    def failed(self, fault: Diagnostic) -> "Item":
        return self._replace(data=None, faults=(fault.at(self.source),))

    def passed_over(self) -> "Item":
        return self._replace(data=None, policies=())

    def is_json_lines(self) -> bool:
        """Although its name does not say so. A pipe is not looked into, since it can be read only once."""
        if not may_be_crawl(self.source) or (self.data is None and not Path(self.path or self.source).is_file()):
            return False
        try:
            with self.open() as stream:
                return Document.streamed(stream, self.source).is_json_lines
        except OSError:
            return False

    def has_declaration_name(self) -> bool:
        """Whether a reader knows it by its name alone, for when there is no content to go by."""
        return READERS.format_of(Document(b"", self.source)) is not None


def _contents(document: Document, format: str | None) -> Contents:
    policies = policies_in(document, format)
    read_as = policies[0].format if policies else None
    return Contents(policies, deleted=deleted_in(document, read_as) if read_as else ())


def _found_in(document: Document, input_format: str | None, requested: Collection[str]) -> Contents:
    if (name := READERS.format_of(document)) is None:
        return Contents([])
    if not READERS.is_on_request(name):
        return _contents(document, input_format or name)
    is_likely = getattr(READERS.named(name), "is_likely", lambda document: True)(document)
    if name != input_format and name not in requested:
        return Contents([], unrequested=name if is_likely else None)
    try:
        return _contents(document, input_format or name)
    except InputError:
        if is_likely:
            raise
        return Contents([])


def nothing_found(argument: str) -> Diagnostic:
    hint = "check the path; to see why a file is passed over, name it by itself"
    return error("no-declaration", "there is no privacy declaration in it", hint).at(argument)
