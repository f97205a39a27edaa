"""What the files of a project say that it depends on."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from policyengine.inputs.items import Item
from policyengine.model.diagnostics import Diagnostic, InputError, error

Ecosystem = Literal["cocoapods", "swiftpm", "carthage", "maven", "pub", "npm"]
Store = Literal["apple", "play"]

STORES: tuple[Store, ...] = ("apple", "play")
MAX_DEPENDENCIES = 50_000
MAX_UNRESOLVED = 500
"""Both for one file."""

ONLY_TESTS = "only for tests or development"
NOT_LINKED = "not linked"
INSTALL: dict[Ecosystem, str] = {
    "cocoapods": "`pod install`",
    "swiftpm": "`xcodebuild -resolvePackageDependencies -clonedSourcePackagesDirPath SourcePackages`",
    "carthage": "`carthage bootstrap`",
    "pub": "`flutter build ios --config-only`",
    "npm": "`npm install`",
}

Node = TypeVar("Node", bound=Hashable)


class Dependency(NamedTuple):
    """One package. A framework that no package manager is known to have brought has no ecosystem."""

    name: str
    version: str | None
    ecosystem: Ecosystem | None
    file: Item
    """The file that names it."""
    line: int | None = None
    repository: str | None = None
    """As `owner/name`, for a Swift or Carthage package."""
    products: tuple[str, ...] | None = None
    """The subspecs or Swift products that the app links. None if that is not known."""
    home: str | None = None
    """The folder that a pod is installed in."""
    pins: tuple[str, ...] = ()
    """The exact versions, or revisions, that an installed copy may have. Empty if any may be right."""
    alias: str | None = None
    """The other name under which an npm package is installed."""

    @property
    def is_wrapper(self) -> bool:
        """A Flutter or JavaScript package, which brings native SDKs on either platform."""
        return self.ecosystem in ("pub", "npm")

    def ships_to(self, store: Store) -> bool:
        return self.is_wrapper or (self.ecosystem == "maven") == (store == "play")


class Unresolved(NamedTuple):
    """A statement that may bring dependencies, which only running the build would name."""

    file: Item
    fault: Diagnostic
    statement: str
    inputs: str
    """The other code that may decide what it brings."""

    @property
    def name(self) -> str:
        """It changes with what the statement may bring, so that no exception passes to that, and not with its line."""
        from hashlib import sha256

        statement = " ".join(self.statement.split())
        digest = sha256(ascii([statement, self.inputs.split()]).encode()).hexdigest()
        return f"{statement[:40].strip()} in {self.file.within or self.file.source} #{digest[:10]}"

    def may_ship_to(self, store: Store) -> bool:
        """A Gradle script brings pods too, in Kotlin Multiplatform."""
        if self.file.source.endswith((".gradle", ".gradle.kts")):
            return store == "play" or "pod" in self.statement.lower()
        return store == "apple" or not self.file.source.endswith("Podfile")


@dataclass
class Listing:
    """The dependencies that ship, those that do not with the reason, and what could not be read."""

    shipped: list[Dependency] = field(default_factory=list)
    left_out: list[tuple[Dependency, str]] = field(default_factory=list)
    faults: list[tuple[Item, Diagnostic]] = field(default_factory=list)
    unresolved: list[Unresolved] = field(default_factory=list)

    def add(self, dependency: Dependency, left_out: str | None = None) -> None:
        if left_out:
            self.left_out.append((dependency, left_out))
        else:
            self.shipped.append(dependency)

    def add_unresolved(self, unresolved: Unresolved) -> None:
        if sum(earlier.file is unresolved.file for earlier in self.unresolved[-MAX_UNRESOLVED:]) == MAX_UNRESOLVED:
            message = f"more than the limit of {MAX_UNRESOLVED} statements cannot be understood without running it"
            hint = "give a lockfile, or a bill of materials, in its place"
            raise InputError(error("too-large", message, hint).at(unresolved.file.source))
        self.unresolved.append(unresolved)

    def refuse_outsized_files(self) -> None:
        """A file that names too many dependencies is a fault, and none of them is looked at."""
        if len(self.shipped) + len(self.left_out) <= MAX_DEPENDENCIES:
            return
        counts = Counter(it.file for it in [*self.shipped, *(dependency for dependency, _ in self.left_out)])
        outsized = [file for file, count in counts.items() if count > MAX_DEPENDENCIES]
        fault = error("too-large", f"it names more than the limit of {MAX_DEPENDENCIES:,} dependencies", "split it")
        self.faults += [(file, fault.at(file.source)) for file in outsized]
        self.shipped = [it for it in self.shipped if it.file not in outsized]
        self.left_out = [(it, reason) for it, reason in self.left_out if it.file not in outsized]

    @contextmanager
    def reading(self, file: Item) -> Iterator[None]:
        """A file that cannot be read is noted, and costs only its own dependencies."""
        try:
            yield
        except InputError as failure:
            self.faults += [(file, fault) for fault in failure.diagnostics]


def not_understood(file: Item, line: int | None, expected: str, remedy: str) -> InputError:
    return InputError(error("syntax", f"expected {expected}", remedy).at(file.source, line))


def exact(*versions: str | None) -> tuple[str, ...]:
    """The versions, unless one of them is a range, an address, or Yarn's mark for a local folder."""
    found = [it for it in versions if it and re.fullmatch(r"\d+(?:\.\d+){2,}(?:[-+][\w.+-]+)?", it)]
    return tuple(found) if len(found) == len(versions) and "0.0.0-use.local" not in found else ()


def reachable(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> set[Node]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found
