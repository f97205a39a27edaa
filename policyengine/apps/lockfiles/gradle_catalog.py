"""Gradle's version catalogs, such as `gradle/libs.versions.toml`."""

import re
import tomllib
from typing import Any, NamedTuple

from policyengine.apps.dependency import not_understood
from policyengine.apps.lockfiles.texts import Lines, script_of
from policyengine.inputs.items import Item
from policyengine.inputs.markup import MAX_DEPTH, TOO_DEEP
from policyengine.model.diagnostics import InputError

_LONG_DOTTED_KEY = re.compile(rf"(?<![\w-])(?:[\w-]++\.){{{MAX_DEPTH}}}")
_REMEDY = "mend the catalog so that Gradle reads it"


class Library(NamedTuple):
    """`name` is `group:artifact`, or a plugin's id."""

    name: str
    version: str | None


def accessor(alias: str) -> str:
    """An alias as a script spells it."""
    return re.sub("[-_]", ".", alias).lower()


def read_catalog(file: Item) -> dict[str, list[Library]]:
    """What each accessor stands for, without the catalog's own name before it."""
    content = script_of(file)
    if too_deep := _LONG_DOTTED_KEY.search(content):
        raise InputError(TOO_DEEP.at(file.source, Lines(content).at(too_deep.start())))

    def failure(expected: str, key: str) -> Exception:
        found = re.search(rf"^[^\w\n]*{re.escape(key)}\W", content, re.MULTILINE)
        return not_understood(file, content.count("\n", 0, found.end() - 1) + 1 if found else 1, expected, _REMEDY)

    try:
        catalog = tomllib.loads(content)
    except (tomllib.TOMLDecodeError, RecursionError) as fault:
        line = re.search(r"at line (\d+)", str(fault))
        raise not_understood(file, int(line[1]) if line else content.count("\n") + 1, "TOML", _REMEDY) from None
    for section in ("versions", "libraries", "bundles", "plugins"):
        if not isinstance(catalog.setdefault(section, {}), dict):
            raise failure("a table", section)
    found: dict[str, list[Library]] = {}
    for alias, entry in catalog["libraries"].items():
        if not (library := _library(entry, catalog["versions"])):
            raise failure("a library with its group and name", alias)
        found[accessor(alias)] = [library]
    for alias, members in catalog["bundles"].items():
        if not isinstance(members, list) or not all(accessor(str(member)) in found for member in members):
            raise failure("a list of this catalog's libraries", alias)
        found[f"bundles.{accessor(alias)}"] = [found[accessor(str(member))][0] for member in members]
    for alias, entry in catalog["plugins"].items():
        plugin = entry.get("id") if isinstance(entry, dict) else str(entry).partition(":")[0]
        found[f"plugins.{accessor(alias)}"] = [Library(str(plugin), None)]
    return found


def library_at(coordinates: str) -> Library | None:
    if found := re.fullmatch(r"([\w.-]+:[\w.-]+)(?::([^:@]*))?(?::[\w.-]*)?(?:@\w+)?", coordinates):
        return Library(found[1], found[2] if found[2] and "$" not in found[2] else None)
    return None


def _library(entry: Any, versions: dict[str, Any]) -> Library | None:
    if not isinstance(entry, dict):
        return library_at(str(entry))
    version = entry.get("version")
    if isinstance(version, dict) and "ref" in version:
        version = versions.get(str(version["ref"]))
    if isinstance(version, dict):
        version = version.get("strictly") or version.get("require") or version.get("prefer")
    module = entry.get("module") or f"{entry.get('group', '')}:{entry.get('name', '')}"
    library = library_at(str(module))
    return library._replace(version=str(version)) if library and version else library
