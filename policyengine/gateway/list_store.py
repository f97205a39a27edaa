"""The tracker lists on the user's machine: a file for each, with its text as it came and where it came from."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from policyengine.formats.lists.entries import TrackerList, file_name
from policyengine.gateway.freshness import Freshness
from policyengine.gateway.lists import Lists
from policyengine.inputs.document import GZIP, Document
from policyengine.inputs.gzipped import inside
from policyengine.inputs.readers import READERS
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote, suggest, warning
from policyengine.model.knowledge import table
from policyengine.profile.location import home
from policyengine.support.text import listing
from policyengine.support.writing import write_atomically

VERSION = 1
PUBLIC = table("sources")
"""The lists that are known by name."""

_FEWEST_ENTRIES = 100
"""Each public list of trackers has several times as many."""


class StoredList(NamedTuple):
    """`address` is a URL or an absolute path, and `time` is when it was last found to be current."""

    name: str
    address: str
    format: str
    time: float
    text: str
    freshness: Freshness = Freshness()

    def read(self) -> TrackerList:
        return _read(Document(self.text.encode(), self.address), self.format)


def folder() -> Path:
    return home() / "sources" / "lists"


def _path(name: str, suffix: str = "json") -> Path:
    return folder() / f"{name}.{suffix}"


def names() -> list[str]:
    """Of the stored lists; the public ones first, in their own order."""
    found = sorted(path.stem for path in folder().glob("*.json"))
    return [name for name in PUBLIC if name in found] + [name for name in found if name not in PUBLIC]


def watched_files() -> Iterator[str]:
    """Each change is a renaming, which shows on the folder."""
    yield str(folder())


def stored(name: str) -> StoredList:
    """Raises `InputError` if it is damaged, or is a later release's."""
    try:
        fields = json.loads(_path(name).read_bytes())
        if fields.pop("version") == VERSION and isinstance(fields["text"], str):
            return StoredList(**fields | {"name": name, "freshness": Freshness(**fields["freshness"])})
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        pass
    hint = f"upgrade policyengine, or run `policyengine sources remove {name}` and add it again"
    raise InputError(error("damaged-source", "this release cannot read the stored list", hint).at(str(_path(name))))


def load() -> Lists:
    """Raises `InputError`."""
    return Lists([stored(name).read() for name in names()])


def shortfall(lists: Lists) -> list[Diagnostic]:
    """A warning, if they protect against next to nothing. A sample, or a few filters of one's own, must not hide it."""
    if lists.size >= _FEWEST_ENTRIES:
        return []
    entries = "1 entry" if lists.size == 1 else f"{lists.size} entries"
    lack = f"the tracker lists have only {entries}" if lists else "there are no tracker lists"
    message = f"{lack}, so most trackers are treated like any other third party"
    return [warning("no-lists", message, "run `policyengine sources update`")]


def opened(data: bytes, address: str) -> tuple[Document, TrackerList]:
    """A list from its bytes, plain or gzipped. Raises `InputError`."""
    if data.startswith(GZIP):
        data = inside(Document(data, address)).data
    document = Document(data, address)
    return document, _read(document, READERS.format_of(document))


def _read(document: Document, format: str | None) -> TrackerList:
    if format and (read_list := getattr(READERS.named(format), "read_list", None)):
        found: TrackerList = read_list(document)
        return found
    document.check_syntax()
    message = "this is not a tracker list in any known format" if document.head else "the file is empty"
    hint = (
        f"give Adblock filters, a hosts file, or a list in the format of one of {listing(PUBLIC)}; "
        "a declaration goes in --declarations"
    )
    raise document.failure(error("unrecognised", message, hint))


def name_for(found: TrackerList) -> str:
    """The name of the stored list from the same address, or else its title as a name that no other has."""
    taken = names()
    for name in taken:
        if _address_of(name) == found.source:
            return name
    name = base = _as_name(found.title)
    # Any file in a public list's format has that list's title. Under its name, `update` would never fetch the real one.
    if name in PUBLIC and not found.has_own_title and found.source != PUBLIC[name]["address"]:
        name = base = _as_name(file_name(found.source).partition(".")[0])
        taken += PUBLIC
    number = 1
    while name in (*taken, "tcf"):
        number += 1
        name = f"{base}-{number}"
    return name


def _as_name(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower()))[:60] or "list"


def _address_of(name: str) -> str | None:
    try:
        return stored(name).address
    except InputError:
        return None


def save(copy: StoredList) -> None:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder().mkdir(parents=True, exist_ok=True)
    fields = {"version": VERSION, **copy._asdict(), "freshness": copy.freshness._asdict()}
    write_atomically(_path(copy.name), json.dumps(fields))
    _path(copy.name, "removed").unlink(missing_ok=True)


def remove(name_or_address: str) -> str:
    """Gives the list's name. A public list stays away until it is added again. Raises `InputError`."""
    addresses = (name_or_address, str(Path(name_or_address).absolute()))
    for name in dict.fromkeys([*names(), *PUBLIC]):
        if name == name_or_address.lower() or _address_of(name) in addresses:
            _path(name).unlink(missing_ok=True)
            if name in PUBLIC:
                home().mkdir(mode=0o700, parents=True, exist_ok=True)
                folder().mkdir(parents=True, exist_ok=True)
                _path(name, "removed").touch()
            return name
    hint = suggest(name_or_address, names(), "`policyengine sources list` names them")
    raise InputError(error("unknown-source", f"no list is called {quote(name_or_address)}", hint))


def defaults() -> list[str]:
    """The public lists whose licences let anyone use them, less those that the user removed."""
    return [name for name, entry in PUBLIC.items() if entry["default"] and not _path(name, "removed").exists()]
