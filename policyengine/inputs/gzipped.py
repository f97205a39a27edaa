"""A single file that was saved with gzip."""

import io
from typing import IO, cast

from policyengine.inputs.document import Document
from policyengine.model.diagnostics import error

GZIP = b"\x1f\x8b"
BAD_GZIP = error("bad-gzip", "it is not valid gzip, or is cut short", "save or download it again")

_SUFFIX = ".gz"


def unzipped(document: Document) -> Document:
    """What a `.gz` file holds, under the same source. Any other document is returned as it is."""
    if not (document.start.startswith(GZIP) and document.file_name.lower().endswith(_SUFFIX)):
        return document
    inner = inside(document)
    inner.file_name = document.file_name[: -len(_SUFFIX)]
    return inner


def inside(packed: Document) -> Document:
    """What gzipped bytes hold, whatever their name."""
    return Document.streamed(cast(IO[bytes], _Unzipping(packed)), packed.source)


class _Unzipping:
    """Unpacks only as much as is read, so a file that is no declaration costs little, whatever its size."""

    def __init__(self, packed: Document) -> None:
        import gzip

        self._packed = packed
        self._stream = gzip.GzipFile(fileobj=io.BytesIO(packed.loaded()))

    def read(self, size: int) -> bytes:
        import zlib

        try:
            return self._stream.read(size)
        except (OSError, EOFError, zlib.error):
            raise self._packed.failure(BAD_GZIP) from None
