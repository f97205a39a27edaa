"""Zip and tar archives, `.ipa` among them, read in place: nothing is written to disk."""

import gzip
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from policyengine.inputs.captures import held_whole, is_capture
from policyengine.inputs.crawls import records
from policyengine.inputs.document import GZIP, Document
from policyengine.inputs.gzipped import unzipped
from policyengine.inputs.items import Item
from policyengine.inputs.names import ZIPS, is_archive, is_clutter, is_crawl, is_project_text, may_be_crawl
from policyengine.inputs.readers import READERS
from policyengine.model.diagnostics import InputError, error

MAX_ENTRIES = 200_000
MAX_UNPACKED = 2**30
"""Both count the archives inside an archive too. Of a file in a zip, only what the readers look at is unpacked."""
MAX_NESTING = 3

_ZIP = b"PK\x03\x04"
_DAMAGE = (BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError, ValueError, OSError)

Opener = Callable[[], IO[bytes]]
Entries = Iterator[tuple[str, Opener | None]]
"""Each file's name, and a way to its content until the next is taken. A link has none."""


class _PastLimit(Exception):
    pass


def members(archive: Item) -> Iterator[Item]:
    """An item for each file in an archive. Past a limit, the last item is that fault."""
    try:
        yield from _Walk(named=archive.within is None).members(archive, depth=1)
    except _PastLimit as limit:
        yield archive.failed(error("too-large", f"the archive {limit}", "unpack it, and check the folder"))


class _Walk:
    """One archive and those inside it, which share the limits."""

    def __init__(self, named: bool) -> None:
        self._named = named
        self._entries = 0
        self.unpacked = 0

    def members(self, archive: Item, depth: int) -> Iterator[Item]:
        if depth > MAX_NESTING:
            raise _PastLimit(f"is nested deeper than the limit of {MAX_NESTING}")
        must_open = True
        try:
            with archive.open() as stream:
                start = stream.read(tarfile.BLOCKSIZE)
                stream.seek(0)
                is_real = start.startswith((_ZIP, GZIP)) or b"ustar" in start
                must_open = is_real or archive.within is None or archive.source.lower().endswith(".ipa")
                if archive.source.lower().endswith(ZIPS):
                    entries = self._zip_entries(stream)
                else:
                    entries = self._tar_entries(stream, compressed=start.startswith(GZIP))
                for name, opener in entries:
                    if not any(map(is_clutter, name.split("/"))):
                        within = f"{archive.within}!/{name}" if archive.within else name
                        member = Item(f"{archive.source}!/{name}", archive.path, within=within)
                        yield from self._member(member, opener, depth)
        except InputError:
            raise
        except _DAMAGE as failure:
            cause = getattr(failure, "strerror", None) or failure
            fault = error("unreadable", f"cannot open the archive: {cause}", "check the file")
            yield archive.failed(fault) if must_open else archive.passed_over()

    def _member(self, member: Item, opener: Opener | None, depth: int) -> Iterator[Item]:
        try:
            member = _unpacked(member, opener) if opener else member.passed_over()
        except _DAMAGE as failure:
            # A project may hold a locked archive of keys, which nobody asked to have checked.
            must_open = self._named or member.has_declaration_name()
            fault = error("unreadable", f"cannot unpack it: {failure}", "unpack it by hand")
            member = member.failed(fault) if must_open else member.passed_over()
        if member.data is not None and is_archive(member.source):
            yield from self.members(member, depth + 1)
        elif member.data is not None and (is_crawl(member.source) or member.is_json_lines()):
            yield from records(member)
        else:
            yield member

    def _count(self, entries: int) -> None:
        self._entries += entries
        if self._entries > MAX_ENTRIES:
            raise _PastLimit(f"has more than the limit of {MAX_ENTRIES:,} entries")

    def _zip_entries(self, stream: IO[bytes]) -> Entries:
        with ZipFile(stream) as opened:
            self._count(len(opened.infolist()))
            for entry in sorted(opened.infolist(), key=lambda entry: entry.filename.split("/")):
                name = entry.filename.replace("\\", "/")
                if stat.S_ISLNK(entry.external_attr >> 16):
                    yield name, None
                elif not name.endswith("/"):
                    yield name, partial(self._open_in_zip, opened, entry)

    def _open_in_zip(self, opened: ZipFile, entry: ZipInfo) -> IO[bytes]:
        if entry.flag_bits & 1:
            raise BadZipFile("it is encrypted")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            # zipfile puts no bound on what one read of the other methods unpacks.
            raise BadZipFile("it is not compressed with deflate")
        return cast(IO[bytes], _Metered(opened.open(entry), self))

    def _tar_entries(self, stream: IO[bytes], compressed: bool) -> Entries:
        plain = cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if compressed else stream
        with tarfile.open(fileobj=cast(IO[bytes], _Metered(plain, self)), mode="r|") as opened:
            for entry in opened:
                self._count(1)
                if entry.sparse is not None:
                    raise tarfile.ReadError("it holds a sparse file")
                if not entry.isdir():
                    opener = cast(Opener, partial(opened.extractfile, entry))
                    yield entry.name.removeprefix("./"), opener if entry.isfile() else None
            # tarfile takes a cut or a damaged header for the end, where a second block of zeros must follow.
            if cast(IO[bytes], opened.fileobj).read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("it is cut short or damaged")


class _Metered:
    """A stream whose bytes count towards `MAX_UNPACKED`."""

    def __init__(self, stream: IO[bytes], walk: _Walk) -> None:
        self._stream = stream
        self._walk = walk

    def read(self, size: int = MAX_UNPACKED) -> bytes:
        data = self._stream.read(min(size, MAX_UNPACKED - self._walk.unpacked + 1))
        self._walk.unpacked += len(data)
        if self._walk.unpacked > MAX_UNPACKED:
            raise _PastLimit(f"unpacks to more than the limit of {MAX_UNPACKED >> 20:,} MB")
        return data


def _unpacked(member: Item, opener: Opener) -> Item:
    """With its content, if that is more to open, is a capture, describes an app, or is known to some reader."""
    stream = opener()
    if is_archive(member.source) or is_crawl(member.source):
        return member._replace(data=stream.read())
    document = Document.streamed(stream, member.source)
    if may_be_crawl(member.source) and document.is_json_lines:
        return member._replace(data=document.read_so_far + stream.read())
    try:
        if is_capture(document):
            return member._replace(data=held_whole(document.start, stream, member.source))
        is_wanted = is_project_text(member.source) or READERS.format_of(unzipped(document))
        return member._replace(data=document.data) if is_wanted else member.passed_over()
    except InputError as failure:
        return member._replace(faults=failure.diagnostics)
