"""`package.json`, with the lockfile of npm, Yarn, pnpm or Bun for versions and for what those bring in turn."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from policyengine.apps.dependency import ONLY_TESTS, Dependency, Listing, Unresolved, exact, not_understood, reachable
from policyengine.apps.lockfiles.autolinking import NativeModules, builds_an_app
from policyengine.apps.lockfiles.texts import refuse_if_empty
from policyengine.apps.lockfiles.trees import REGENERATE, JsonFile, mapping, required, sequence, string, text, tree_of
from policyengine.apps.project import Project, document_of
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import warning

_LOCKS = ("npm-shrinkwrap.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock")
_NEEDED = ("dependencies", "optionalDependencies")
_NAME_AND_REST = re.compile(r"/?((?:@[^/@]+/)?[^/@]+)[@/]([^(_]*)")
_ALIAS = re.compile(r"npm:((?:@[^/@]+/)?[^/@]+)(?:@(.*))?")
_YARN_LINE = re.compile(r'( *)("[^"]*"|[^\s:"]+)(?::? ++"?([^"]*)"?|:)')


class _Locked(NamedTuple):
    name: str
    version: str | None
    needs: list[str]
    line: int | None = None
    is_dev: bool = False


def read(project: Project, listing: Listing, native: NativeModules) -> None:
    wanted: dict[Item | None, Listing] = defaultdict(Listing)
    for folder, file in project.named("package.json"):
        lock = project.nearest(folder, *_LOCKS)
        with listing.reading(file):
            _read_package(file, wanted[lock[1] if lock else None], native)
    listing.shipped += wanted[None].shipped
    listing.left_out += wanted[None].left_out
    for _, file in project.named(*_LOCKS):
        with listing.reading(file):
            _read_lock(file, wanted.get(file), listing)
    for _, file in project.named("app.config.js", "app.config.ts"):
        with listing.reading(file):
            _note_manifest_in_code(file, listing)


def _note_manifest_in_code(file: Item, listing: Listing) -> None:
    code = document_of(file).loose_text
    before, key, _ = code.partition("privacyManifests")
    if key:
        hint = "save the output of `npx expo config --json` in the project, to have it read"
        fault = warning("unresolved", f"{key} is set in code, which is not run", hint)
        listing.unresolved.append(Unresolved(file, fault.at(file.source, before.count("\n") + 1), key, code))


def _real(name: str, wanted: object, is_from_lock: bool = True) -> tuple[str, str | None]:
    """The package and version that an entry stands for. `"ads": "npm:beacon@2"` installs beacon under another name."""
    alias = _ALIAS.fullmatch(string(wanted) or "")
    # Yarn's lockfile has `npm:` before every plain version too.
    if alias and (alias[2] or not (is_from_lock or re.match(r"[\d^~<>=*]", alias[1]))):
        return alias[1], alias[2]
    return name, string(wanted)


def _read_package(file: Item, listing: Listing, native: NativeModules) -> None:
    package = JsonFile(file)
    names = (*_NEEDED, "devDependencies", "peerDependencies")
    sections = {section: package.mapping(package.root.get(section), section) for section in names}
    is_app = builds_an_app(key for entries in sections.values() for key in entries)
    for section, entries in sections.items():
        for key, wanted in entries.items():
            name, version = _real(key, wanted, is_from_lock=False)
            alias = None if key == name else key
            dependency = Dependency(name, version, "npm", file, package.line_of(key), pins=exact(version), alias=alias)
            if section == "peerDependencies" and any(key in sections[other] for other in names[:-1]):
                continue
            ships = section != "devDependencies" or (is_app and dependency in native)
            listing.add(dependency, None if ships else ONLY_TESTS)


def _read_lock(file: Item, wanted: Listing | None, listing: Listing) -> None:
    readers = {".json": _npm, ".yaml": _pnpm, "yarn.lock": _yarn, "bun.lock": _bun}
    reader = next(reader for ending, reader in readers.items() if file.source.endswith(ending))
    # The copies of a package count as one, which needs what any of them needs.
    copies: dict[str, list[_Locked]] = defaultdict(list)
    for locked in reader(file):
        copies[locked.name].append(locked)

    def needs(name: str) -> Iterator[str]:
        each = copies.get(name, [])
        return (needed for copy in [it for it in each if not it.is_dev] or each for needed in copy.needs)

    wanted = wanted or Listing()
    if wanted.shipped and not copies:
        # Yarn takes an empty lockfile as the mark of a project, so that is a fault only where something is needed.
        refuse_if_empty(file, document_of(file).text)
    direct = {it.name: it for it in wanted.shipped}
    for_tests = {it.name: it for it, _ in wanted.left_out}
    marked = {name for name, each in copies.items() if all(copy.is_dev for copy in each)}
    tested = marked | reachable(for_tests, needs)
    shipped = reachable(direct.keys() | (copies.keys() - tested), needs)
    for name in dict.fromkeys([*direct, *for_tests, *copies]):
        dependency = (
            direct.get(name) or for_tests.get(name) or Dependency(name, None, "npm", file, copies[name][0].line)
        )
        if name in copies:
            versions = [copy.version for copy in sorted(copies[name], key=lambda copy: copy.is_dev)]
            dependency = dependency._replace(version=versions[0], pins=exact(*versions))
        listing.add(dependency, None if name in shipped else ONLY_TESTS)


def _npm(file: Item) -> Iterator[_Locked]:
    lock = JsonFile(file)

    def locked(name: str, entry: dict[str, Any], *sections: str) -> _Locked:
        needs = [_real(*needed)[0] for section in sections for needed in lock.mapping(entry.get(section), name).items()]
        name, version = _real(string(entry.get("name")) or name, entry.get("version"))
        return _Locked(name, version, needs, is_dev=entry.get("dev") is True)

    if "packages" in lock.root:
        packages = lock.mapping(lock.root["packages"], "packages")
        for path in sorted(packages, key=lambda path: path.count("node_modules/")):
            if "node_modules/" in path:
                yield locked(path.rpartition("node_modules/")[2], lock.mapping(packages[path], path), *_NEEDED)
        return
    pending = [lock.root]
    for holder in pending:
        for name, entry in lock.mapping(holder.get("dependencies"), "dependencies").items():
            pending.append(lock.mapping(entry, name))
            yield locked(name, pending[-1], "requires")


def _yarn(file: Item) -> Iterator[_Locked]:
    """Yarn 1 has a syntax of its own. The YAML of later versions has the same outline."""
    entries: list[_Locked] = []
    section = ""
    for number, line in enumerate(map(str.rstrip, document_of(file).text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if line.endswith(":") and not line.startswith(" "):
            found = _NAME_AND_REST.match(line.lstrip('"'))
            wanted = line.partition(",")[0].strip('":')[found.end(1) + 1 :] if found else None
            name = _real(found[1], wanted)[0] if found and "@workspace:" not in line else ""
            entries.append(_Locked(name, None, [], number))
        elif not entries or not line.startswith(" "):
            raise not_understood(file, number, "a package, like `name@^1.0.0:`", REGENERATE)
        elif found := _YARN_LINE.fullmatch(line):
            indent, key = len(found[1]), found[2].strip('"')
            if indent == 2:
                section = key
                if key == "version":
                    entries[-1] = entries[-1]._replace(version=found[3])
            elif section in _NEEDED:
                entries[-1].needs.append(_real(key, found[3])[0])
    return (entry for entry in entries if entry.name)


def _pnpm(file: Item) -> Iterator[_Locked]:
    for root in sequence(tree_of(file)):
        required(root, "lockfileVersion")
        for key, entry in mapping(mapping(root).get("snapshots") or mapping(root).get("packages")).items():
            if found := _NAME_AND_REST.match(key):
                fields = mapping(entry)
                wanted = (each for section in _NEEDED for each in mapping(fields.get(section)).items())
                needs = [_real_in_pnpm(name, text(version) or "") for name, version in wanted]
                yield _Locked(found[1], found[2], needs, entry.line, text(fields.get("dev")) == "true")


def _real_in_pnpm(name: str, version: str) -> str:
    """For an alias, pnpm has the package's key in place of its version."""
    found = None if re.match(r"\d+\.|\w+[:+]", version) else _NAME_AND_REST.match(version)
    return found[1] if found else name


def _bun(file: Item) -> Iterator[_Locked]:
    for entry in mapping(required(tree_of(file), "packages")).values():
        parts = sequence(entry)
        if not parts or not (found := _NAME_AND_REST.match(parts[0].text())):
            raise entry.failure("expected a package, like `name@1.0.0`", REGENERATE)
        details = [part.value for part in parts if isinstance(part.value, dict)]
        wanted = (each for fields in details for section in _NEEDED for each in mapping(fields.get(section)).items())
        needs = [_real(name, text(version))[0] for name, version in wanted]
        yield _Locked(found[1], found[2], needs, entry.line)
