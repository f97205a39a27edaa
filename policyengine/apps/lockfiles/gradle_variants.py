"""Which of Gradle's configurations end up in the app. Each does, unless it is certain not to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from policyengine.apps.dependency import reachable
from policyengine.apps.lockfiles.gradle_syntax import Statement

_CONFIGURATION = re.compile(
    r"(?P<source_set>\w*?)(?:(?P<linked>implementation|api|runtimeOnly|coreLibraryDesugaring|compile|runtimeClasspath)"
    r"|compileOnly|compileClasspath|annotationProcessor)",
    re.IGNORECASE,
)
_TOOLS = re.compile(r"(?:ksp|kapt|lint|ktlint|detekt|errorprone|androidTest)\w*|\w+Plugins?|baselineProfile|classpath")
# A flavour may be called speedTest, so only the source sets that Gradle, Android and Kotlin have for tests count.
_TESTS = re.compile(
    r"test(?![a-z])|(?:(?:android|ios|jvm|js|wasm|native)\w*|common|desktop|integration|functional|screenshot|shared"
    r"|unit|\w+(?:Unit|Android|Screenshot))Test(?![a-z])|\w+TestFixtures$"
)
_NAMING = r"(?:val |(?:\w+\.)*(?:getByName|named|create|register|maybeCreate) ?\( ?[\"']|[\w.]+\[[\"']|(?:\w+\.)*?)"
_NAMED = re.compile(rf"{_NAMING}[\"']?(\w+)(?:[\"'][)\]]?| by \w+(?:\(\))?)?(?:\.get\(\))?(?:\.dependencies|\.apply)?")
_DECLARING = re.compile(r"\b(buildTypes|productFlavors)\b")
_EXTENDS = re.compile(r"(?:setE|\be)xtendsFrom\b")
_FALLS_BACK = re.compile(r"[mM]atchingFallbacks\W+(?:\w+\W+)?debug\b")
_LONGEST_NAME = 200


def is_configuration(name: str) -> bool:
    """Whether it is named as those of Gradle and its usual plugins are."""
    return bool(_CONFIGURATION.fullmatch(name) or _TOOLS.fullmatch(name))


def may_extend(statement: Statement) -> bool:
    """Whether it may give one configuration the dependencies of another."""
    return "xtendsFrom" in statement.text or "atchingFallbacks" in statement.text


@dataclass
class Variants:
    """What a build says about its flavours and build types, and about configurations that extend others."""

    flavours: set[str] = field(default_factory=set)
    build_types: set[str] = field(default_factory=set)
    extended: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each configuration, those whose dependencies it takes. An heir that cannot be told has an empty name."""
    _inherited: set[str] | None = None

    def learn_names(self, statements: Iterable[Statement]) -> None:
        for text, _, blocks in statements:
            if found := _DECLARING.match(blocks.rstrip("\n").rpartition("\n")[2].rpartition(".")[2]):
                name = _name_in(text)
            elif found := _DECLARING.search(text[:_LONGEST_NAME]):
                name = _name_in(text[found.start() :].partition(")")[0])
            else:
                continue
            if name:
                (self.flavours if found[1] == "productFlavors" else self.build_types).add(name)

    def with_extensions_in(self, statements: Iterable[Statement]) -> "Variants":
        variants = Variants(self.flavours, self.build_types)
        for text, _, blocks in statements:
            if found := _EXTENDS.search(text):
                subject = text[: found.start()] or blocks.rstrip("\n").rpartition("\n")[2]
                heirs = [word for word in re.findall(r"\w+", subject) if is_configuration(word)]
                variants.extended[heirs[-1] if heirs else ""].update(re.findall(r"\w+", text[found.end() :]))
            elif _FALLS_BACK.search(text) and re.search(r"\brelease\b", blocks + text):
                variants.extended["releaseRuntimeClasspath"].add("debugRuntimeClasspath")
        return variants

    def with_flavours(self, flavours: Iterable[str]) -> "Variants":
        return Variants(self.flavours | set(flavours), self.build_types)

    def ships(self, configuration: str, blocks: str = "") -> bool:
        """`blocks` has the headings around a declaration, which in Kotlin Multiplatform name its source set."""
        if any(map(self._is_for_development, _source_sets(blocks))):
            return False
        if self._inherited is None:
            heirs = [name for name in self.extended if self._ships_by_name(name) and not self.is_a_suite(name)]
            self._inherited = set(map(_family, reachable(heirs, lambda name: self.extended.get(name, ()))))
        return self._ships_by_name(configuration) or _family(configuration) in self._inherited

    def _ships_by_name(self, configuration: str) -> bool:
        if found := _CONFIGURATION.fullmatch(configuration):
            return bool(found["linked"]) and not self._is_for_development(found["source_set"])
        return not _TOOLS.fullmatch(configuration) and not self._is_for_development(configuration)

    def is_a_suite(self, configuration: str) -> bool:
        """Whether it is named as a team's own set of tests is, such as `smokeTestImplementation`."""
        found = _CONFIGURATION.fullmatch(configuration)
        name = found["source_set"] if found else ""
        return name.endswith("Test") and name not in self.flavours | self.build_types

    def _is_for_development(self, source_set: str) -> bool:
        """A source set is named after some flavours and then a build type, which may be one like `nonDebug`."""
        if source_set == "debug":
            return True
        if source_set in self.flavours or source_set in self.build_types:
            return False
        if _TESTS.match(source_set):
            return True
        return source_set.endswith("Debug") and self._are_flavours(source_set.removesuffix("Debug").lower())

    def _are_flavours(self, name: str) -> bool:
        """Whether it is some of them in a row, in lower case."""
        if len(name) > _LONGEST_NAME:
            return False
        flavours = [flavour.lower() for flavour in self.flavours]
        rests = reachable([name], lambda rest: (rest.removeprefix(flavour) for flavour in flavours))
        return "" in rests


@lru_cache(maxsize=64)
def _source_sets(blocks: str) -> tuple[str, ...]:
    """Android's blocks have no dependencies of their own: those written in `debug { }` are the whole app's."""
    names = [_name_in(heading) for heading in blocks.split("\n")]
    if re.search(r"\b(?:android|buildTypes|productFlavors)\b", blocks):
        return ()
    return tuple(name for name in names if name.endswith("Test") or re.search("[kK]otlin|[sS]uites", blocks))


def _name_in(heading: str) -> str:
    """The one thing that a heading is about, such as `commonTest` in `val commonTest by getting`."""
    found = _NAMED.fullmatch(heading[:_LONGEST_NAME])
    return found[1] if found else ""


def _family(configuration: str) -> str:
    """The same for all that one source set links, since those extend each other."""
    found = _CONFIGURATION.fullmatch(configuration)
    return f"{found['source_set']} linked" if found and found["linked"] else configuration
