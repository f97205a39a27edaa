"""The files in folders and archives, and the dependencies of apps, that were met and not judged."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from policyengine.support.text import counted, listing, paragraph, plain


@dataclass
class PassedOver:
    """Complete once the last row of an audit has been taken."""

    files: list[str] | None = None
    """Start it as an empty list to have their names kept."""
    count: int = 0
    unrequested: Counter[str] = field(default_factory=Counter)
    """How many of them are in each format that is read only on request."""
    not_installed: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    """Like `not_installed`, the names of dependencies that nothing declares."""
    left_out: list[str] = field(default_factory=list)
    """The dependencies that are taken not to ship."""
    notes: list[str] = field(default_factory=list)
    """What to do about those."""
    unjudged: list[str] = field(default_factory=list)
    """The inputs that have dependencies, and got no verdict at all."""

    def __bool__(self) -> bool:
        return bool(self.count or self.notes)

    def add(self, source: str, unrequested: str | None = None) -> None:
        self.count += 1
        if unrequested:
            self.unrequested[unrequested] += 1
        if self.files is not None:
            self.files.append(source)

    def add_unjudged(self, arguments: list[str], are_all: bool) -> None:
        """It comes before the other notes, as it stands where a verdict would."""
        self.unjudged += arguments
        where = "" if are_all else f" in {listing(arguments)}"
        self.notes.insert(
            0, f"NO VERDICT. Nothing was judged{where}, since nothing says what the dependencies collect."
        )

    def summary(self) -> str:
        formats = "".join(f", {count:,} of them {name}" for name, count in self.unrequested.items())
        listing = "; --list-passed-over names them" if self.files is None else ""
        return f"Passed over {counted(self.count, 'file')}{formats}{listing}."

    def lines(self) -> Iterator[str]:
        """For a terminal. Nothing, if nothing was passed over."""
        for note in self.notes:
            yield from paragraph(note).split("\n")
        if self.count:
            yield self.summary()
            yield from (f"  {plain(file)}" for file in self.files or ())

    def to_dict(self) -> dict[str, object]:
        files = {"files_passed_over": self.count, "unrequested": dict(self.unrequested), "files": self.files}
        dependencies = {
            "dependencies_not_installed": self.not_installed,
            "dependencies_unknown": self.unknown,
            "dependencies_left_out": self.left_out,
            "nothing_judged": self.unjudged,
        }
        return {**files, **dependencies, "notes": self.notes} if self.notes else {**files}
