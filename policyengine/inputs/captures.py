"""Tells a capture of web traffic from a declaration. That comes before any reader is asked, as it has to stream."""

import re
from typing import IO

from policyengine.inputs.document import GZIP, HEAD_BYTES, Document
from policyengine.model.diagnostics import InputError, error

MAX_HELD = 2**30
"""Of a capture that cannot be read from its own file."""

_NAMES = (".har", ".har.gz")


def is_capture(document: Document) -> bool:
    """By its name or by its start, gzipped or not."""
    if document.file_name.lower().endswith(_NAMES):
        return True
    head = _unzipped(document.start).head if document.start.startswith(GZIP) else document.head
    if not head.startswith("{") or not re.match(r'\{\s*"log"\s*:\s*\{', head):
        return False
    return bool(re.search(r'"(?:creator|startedDateTime|request)"\s*:', head))


def _unzipped(start: bytes) -> Document:
    import zlib

    try:
        return Document(zlib.decompressobj(wbits=31).decompress(start, HEAD_BYTES))
    except zlib.error:
        return Document(b"")


def held_whole(start: bytes, rest: IO[bytes], source: str) -> bytes:
    """A capture from a pipe or an archive. Raises `InputError`."""
    pieces, size = [start], len(start)
    while piece := rest.read(2**22):
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_HELD:
            message = f"larger than the limit of {MAX_HELD >> 20:,} MB"
            raise InputError(error("too-large", message, "save it as a file, and name that").at(source))
    return b"".join(pieces)


def no_declaration(source: str) -> InputError:
    hint = "give it to `policyengine check`, without --together or --spark, or to `policyengine diff`"
    return InputError(error("capture", "this is a capture of web traffic, and not a declaration", hint).at(source))
