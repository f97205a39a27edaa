"""Which products of Swift packages are linked, by `project.pbxproj` or `Package.swift`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from policyengine.apps.dependency import not_understood
from policyengine.apps.lockfiles.texts import Lines, refuse_if_empty, script_of
from policyengine.apps.project import document_of
from policyengine.inputs.items import Item
from policyengine.inputs.markup import MAX_DEPTH

_TOKEN = re.compile(r'/\*.*?(?:\*/|\Z)|//[^\n]*|("(?:[^"\\]|\\.)*"|[{}()=;,"]|[^\s{}()=;,"]+)', re.DOTALL)
_PUNCTUATION = frozenset('{}()=;,"')
_TEST_BUNDLES = ("unit-test", "ui-testing")
_SWIFT_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_SWIFT_PART = re.compile(
    r'\.package\([^()]*?url:\s*"(?P<address>[^"]+)"'
    r'|\.product\(\s*name:\s*"(?P<product>[^"]+)"\s*,\s*package:\s*"(?P<package>[^"]+)"'
    r"|(?P<test>\.testTarget\()|(?P<open>\()|(?P<close>\))"
)


class Link(NamedTuple):
    """A product that a target links. `package` is an address or a name, and None where Xcode does not say."""

    package: str | None
    product: str
    is_test: bool


class Links(NamedTuple):
    """The packages that a file refers to, by address and with their lines, and what it links."""

    references: dict[str, int]
    links: list[Link]


def in_xcode_project(file: Item) -> Links:
    content = document_of(file).text
    refuse_if_empty(file, content)
    if "XCSwiftPackageProductDependency" not in content and "XCRemoteSwiftPackageReference" not in content:
        return Links({}, [])
    objects = {key: it for key, it in _Plist(file, content).objects().items() if isinstance(it, dict)}
    addresses = {key: str(it["repositoryURL"]) for key, it in objects.items() if "repositoryURL" in it}

    def linked(holder: dict[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
        value = holder.get(key, [])
        names = map(str, value if isinstance(value, list) else [value])
        return ((name, objects[name]) for name in names if name in objects)

    def products_of(target: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
        yield from linked(target, "packageProductDependencies")
        for _, phase in linked(target, "buildPhases"):
            for _, built in linked(phase, "files"):
                yield from linked(built, "productRef")

    in_tests, in_app = set[str](), set[str]()
    for target in objects.values():
        users = in_tests if str(target.get("productType")).endswith(_TEST_BUNDLES) else in_app
        users.update(key for key, _ in products_of(target))
    only_in_tests = in_tests - in_app
    links = [
        Link(addresses.get(str(it.get("package"))), str(it.get("productName")), key in only_in_tests)
        for key, it in objects.items()
        if it.get("isa") == "XCSwiftPackageProductDependency" and not str(it.get("productName")).startswith("plugin:")
    ]
    lines = Lines(content)
    return Links({address: lines.of_quoted(address) for address in addresses.values()}, links)


def targets_in(file: Item) -> dict[str, bool]:
    """Whether each target of an Xcode project, by its name, builds a bundle of tests."""
    content = document_of(file).text
    if "productType" not in content:
        return {}
    targets = (it for it in _Plist(file, content).objects().values() if isinstance(it, dict) and "productType" in it)
    return {str(it.get("name")): str(it["productType"]).endswith(_TEST_BUNDLES) for it in targets}


def in_package_manifest(file: Item) -> Links:
    content = _SWIFT_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), script_of(file))
    found, lines = Links({}, []), Lines(content)
    calls: list[bool] = []
    for part in _SWIFT_PART.finditer(content):
        if part["close"]:
            del calls[-1:]
            continue
        in_test = bool(part["test"]) or (bool(calls) and calls[-1])
        calls.append(in_test)
        if part["address"]:
            found.references[part["address"]] = lines.at(part.start())
        elif part["product"]:
            found.links.append(Link(part["package"], part["product"], in_test))
    return found


class _Plist:
    """The old form of property list in which Xcode keeps a project."""

    def __init__(self, file: Item, content: str) -> None:
        self._file = file
        self._content = content
        self._tokens = (found for found in _TOKEN.finditer(content) if found[1])
        self._offset = 0

    def objects(self) -> dict[str, Any]:
        root = self._value(self._next(), depth=1)
        if not isinstance(root, dict) or not isinstance(objects := root.get("objects"), dict):
            raise self._failure("the project's objects")
        return objects

    def _failure(self, expected: str) -> Exception:
        line = self._content.count("\n", 0, self._offset) + 1
        return not_understood(self._file, line, expected, "mend the project so that Xcode opens it")

    def _next(self) -> str:
        if (found := next(self._tokens, None)) is None:
            raise self._failure("more, but the file ends")
        self._offset = found.start()
        return found[1]

    def _expect(self, mark: str) -> None:
        if self._next() != mark:
            raise self._failure(repr(mark))

    def _value(self, token: str, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise self._failure(f"no more than {MAX_DEPTH} levels")
        if token == "{":
            entries = {}
            while (key := self._next()) != "}":
                self._expect("=")
                entries[key.strip('"')] = self._value(self._next(), depth + 1)
                self._expect(";")
            return entries
        if token == "(":
            items = []
            while (item := self._next()) != ")":
                if item != ",":
                    items.append(self._value(item, depth + 1))
            return items
        if token in _PUNCTUATION:
            raise self._failure("a value")
        return token.strip('"')
