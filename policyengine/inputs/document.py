"""An input's bytes, parsed on demand and at most once."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from policyengine.inputs.markup import XmlElement, parse_xml
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote

if TYPE_CHECKING:
    from policyengine.inputs.records import Record

MAX_BYTES = 16 * 2**20
HEAD_BYTES = 2**16
GZIP = b"\x1f\x8b"

_XML_ROOT = re.compile(r"(?s)(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+<(?:[\w.-]+:)?([\w.-]+)")
_JSON_OPENING = r'(?s)(?>\s+|//[^\n]*|/\*.*?\*/)*+(?:\[\s*)?\{\s*["}/]'
_JSON_LINES = r"\s*+\{[^\n]*\}[ \t]*\n\s*+\{"

PathLike = str | os.PathLike[str]
Parsed = TypeVar("Parsed")


def read_stream(stream: IO[bytes]) -> bytes:
    """Reads at most a little more than a `Document` takes, so that an endless stream is refused too."""
    data = stream.read(HEAD_BYTES)
    return data + stream.read(MAX_BYTES) if len(data) == HEAD_BYTES else data


def read_file(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as stream:
            return read_stream(stream)
    except OSError as failure:
        raise unreadable(os.fspath(path), failure) from None


def unreadable(source: str, failure: OSError) -> InputError:
    hint = "check the path and its permissions"
    if Path(source).parts[:1] == ("examples",) and not Path("examples").exists():
        hint = "if this is one of the manual's examples, copy them here first: policyengine examples"
    return InputError(error("unreadable", f"cannot read it: {failure.strerror}", hint).at(source))


def _decoded(data: bytes, errors: str = "replace") -> str:
    text = data.decode(json.detect_encoding(data), errors)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class _RepeatedKey(Exception):
    def __init__(self, key: str) -> None:
        self.key = key


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`json` would keep only the last value of a key, which may drop a whole entry."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        for key, value in pairs:
            if entries[key] != value:
                raise _RepeatedKey(key)
    return entries


_JSON = json.JSONDecoder(object_pairs_hook=_json_object)


def _second_use(key: str, text: str) -> int:
    """Where an object first has this key again."""
    seen = [False]
    for token in re.finditer(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[{}]', text):
        if token[0] == "{":
            seen.append(False)
        elif token[0] == "}":
            seen.pop()
        elif token[2] and json.loads(token[1]) == key:
            if seen[-1]:
                return token.start()
            seen[-1] = True
    return 0


class Document:
    """What a reader is given. Each view raises `InputError`, with the line, if the bytes are not of its kind.

    `start`, `head`, `loose_text`, `is_xml`, `is_json`, `is_json_lines` and `root_tag` are for recognising a format,
    and never raise.
    """

    __slots__ = ("_data", "_loose_text", "_rest", "_views", "file_name", "head", "source", "start")

    def __init__(self, data: bytes, source: str = "<bytes>") -> None:
        self.source = source
        self.file_name = source
        """What a format, or whose it is, may be told from. Empty for a record of a crawl that names no file."""
        self.start = data[:HEAD_BYTES]
        """The first 64 KB."""
        text = _decoded(self.start)
        self.head = text.lstrip()
        """Their text, without leading space."""
        self._loose_text = text if len(data) < HEAD_BYTES else None
        self._data = data
        self._rest: IO[bytes] | None = None
        self._views: dict[str, Any] = {}
        self._check_size()

    @classmethod
    def open(cls, path: PathLike) -> "Document":
        """The document in a file. Raises `InputError` if that cannot be read."""
        return cls(read_file(path), os.fspath(path))

    @classmethod
    def streamed(cls, stream: IO[bytes], source: str) -> "Document":
        """Reads past the start only when a view needs that, so the stream must stay open."""
        document = cls(stream.read(HEAD_BYTES), source)
        if len(document.start) == HEAD_BYTES:
            document._rest = stream
        return document

    def failure(self, fault: Diagnostic, line: int | None = None) -> InputError:
        """The error to raise for a fault in this document."""
        return InputError(fault.at(self.source, line))

    def check_syntax(self) -> None:
        """Raises if it is too large, or is broken XML or JSON."""
        if self.data and self.is_xml:
            _ = self.xml
        elif self.is_json:
            _ = self.json

    def _check_size(self) -> None:
        if len(self._data) > MAX_BYTES:
            raise self.failure(error("too-large", f"larger than the limit of {MAX_BYTES >> 20} MB", "split the file"))

    def loaded(self) -> bytes:
        """The bytes, or of a file that is too large, a little more than the limit."""
        if self._rest is not None:
            self._data += self._rest.read(MAX_BYTES)
            self._rest = None
        return self._data

    def _view(self, name: str, parse: Callable[[], Parsed]) -> Parsed:
        if name not in self._views:
            self._views[name] = parse()
        view: Parsed = self._views[name]
        return view

    @property
    def data(self) -> bytes:
        """All the bytes."""
        self.loaded()
        self._check_size()
        return self._data

    @property
    def read_so_far(self) -> bytes:
        """What has been taken from the stream, for a caller that goes on with it."""
        return self._data

    @property
    def loose_text(self) -> str:
        """The text, with U+FFFD for each byte that is none."""
        if self._loose_text is None:
            self._loose_text = _decoded(self.loaded())
        return self._loose_text

    @property
    def text(self) -> str:
        """The text, with every line ending as `\\n`."""
        return self._view("text", self._parse_text)

    def _parse_text(self) -> str:
        data = self.data
        if data.startswith(GZIP):
            raise self.failure(error("encoding", "this is gzipped, and is not read that way here", "unpack it first"))
        try:
            return _decoded(data, "strict") if "\ufffd" in self.loose_text else self.loose_text
        except UnicodeDecodeError as failure:
            fault = error("encoding", "this is not UTF-8 text", "save the file as UTF-8")
            raise self.failure(fault, data.count(b"\n", 0, failure.start) + 1) from None

    @property
    def is_xml(self) -> bool:
        """Whether it opens with `<`."""
        return self.head.startswith("<")

    @property
    def is_json(self) -> bool:
        """Whether it opens as a JSON object or a list of them, perhaps after comments."""
        return self.head.startswith(("{", "[", "/")) and bool(re.match(_JSON_OPENING, self.head))

    @property
    def is_json_lines(self) -> bool:
        """Whether it opens with a JSON object on each of two lines."""
        return self.is_json and bool(
            re.match(_JSON_LINES, self.head if "\n" in self.head.rstrip() else self.loose_text)
        )

    @property
    def root_tag(self) -> str:
        """The name of the first XML element, without its prefix, even if the rest is broken. Otherwise empty."""
        found = _XML_ROOT.match(self.loose_text) if self.is_xml else None
        return found[1] if found else ""

    @property
    def xml(self) -> XmlElement:
        """The root element, read with no entity expansion, DTD or network."""
        return self._view("xml", lambda: parse_xml(self.data, self.source))

    @property
    def json(self) -> Any:
        """The parsed JSON. A key that is given twice, with different values, is an error."""
        return self._view("json", self._parse_json)

    def _parse_json(self) -> Any:
        try:
            return _JSON.decode(self.text)
        except _RepeatedKey as repeated:
            message = f"the key {quote(repeated.key)} is given twice"
            fault = error("syntax", message, "merge the two; if they are two entries, put }, { between them")
            raise InputError(fault.within(self.source, self.text, _second_use(repeated.key, self.text))) from None
        except json.JSONDecodeError as failure:
            fault = error("syntax", f"not valid JSON: {failure.msg.removesuffix(' at')}", "mend the JSON at this place")
            raise InputError(fault.within(self.source, self.text, failure.pos)) from None
        except InputError:
            raise
        except (RecursionError, ValueError):
            fault = error("too-deep", "the JSON is nested too deeply, or holds a huge number", "simplify it")
            raise self.failure(fault) from None

    @property
    def records(self) -> "Record":
        """YAML or JSON that people type, with the line of every value."""
        from policyengine.inputs.records import parse_records

        return self._view("records", lambda: parse_records(self.text, self.source))
