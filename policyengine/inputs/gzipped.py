"""A single file that was saved with gzip."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from policyengine.inputs.document import GZIP, Document
from policyengine.model.diagnostics import InputError, error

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


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """A file of any size, unpacked as it is read if it is gzipped."""
    import gzip
    import zlib

    with Path(path).open("rb") as file:
        try:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(GZIP) else file
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(BAD_GZIP.at(path)) from None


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
