"""The declarations in a Gradle script, Groovy or Kotlin, found by their shape."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from policyengine.apps.lockfiles.texts import Lines

_STRING = r""""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
_COMMENT = re.compile(
    rf"\"{{3}}.*?(?:\"{{3}}|\Z)|'{{3}}.*?(?:'{{3}}|\Z)|({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL
)
_TOKEN = re.compile(rf"{_STRING}|[{{}}()\[\];\n]")
_ASSIGNMENT = re.compile(r"""\b(\w+)["']?\]?(?:: *String)? *[=:,] *(?:"([^"\n]*)"|'([^'\n]*)')""")
_DECLARATION = re.compile(r"""(?:add\(\s*)?["']?(?:\$\{[^}]*\})?(\w+)["']?(?:\s*[(,]|\s)\s*(.+)""", re.DOTALL)
_CONFIGURATION = re.compile(
    r"(\w*?)(implementation|api|runtimeOnly|coreLibraryDesugaring|compile|compileOnly|annotationProcessor)", re.I
)
_TOOLS = re.compile(r"(?:ksp|kapt|lint|ktlint|detekt|errorprone|androidTest)\w*|\w+Plugins?|baselineProfile|classpath")
_LIBRARY = re.compile(r"""["'][\w.-]+:[\w.-]+[:"']|libs\.(?!versions|plugins)""")
# A flavour may be called speedTest, so only the source sets that Gradle, Android and Kotlin have for tests count.
_TEST_CONFIGURATION = re.compile(
    r"(?:test|debug)(?![a-z])|.*Debug(?![a-z])|(?:(?:android|ios|jvm|js|wasm|native)\w*|common|desktop"
    r"|integration|functional|screenshot|shared|unit)Test(?![a-z])"
)
_FOR_TESTS = re.compile(r"(?:\b|_)(?:test|debug)(?![a-z])|Test(?![a-z])|Debug(?![a-z])")
_PLUGIN = re.compile(
    r"""\b(?:(?:id|apply)[ (]+(?:plugin *[:=] *)?["'](?P<id>[\w.-]+)["']"""
    r"|(?:alias|id|apply) *\( *(?P<alias>\w+\.plugins\.[\w.]+))(?=(?P<rest>[^;\n}]{0,200}))"
)
_NOT_THE_APPS = re.compile(r"\b(?:buildscript|constraints)\b")


class Declaration(NamedTuple):
    """One statement of a `dependencies` block. `notation` is all that follows the configuration's name."""

    notation: str
    line: int
    ships: bool
    blocks: str = ""
    """The headings of those around it."""


def without_comments(script: str) -> str:
    """Also without texts of several lines, which may hold anything."""
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), script)


def variables(script: str) -> dict[str, str]:
    """The texts that are given a name: in an assignment, a map or `set("name", …)`."""
    return {name: double or single for name, double, single in _ASSIGNMENT.findall(script)}


def _platforms(script: str) -> set[str]:
    """The variables that hold a bill of materials, which only sets versions."""
    return set(re.findall(r"\b(\w+) *= *(?:platform|enforcedPlatform)\b", script))


def unclosed_block(script: str) -> int | None:
    """The line of a block that never ends, which shows that the script is cut short or was misread."""
    starts = []
    for token in _TOKEN.finditer(script):
        if token[0] == "{":
            starts.append(token.start())
        elif token[0] == "}":
            del starts[-1:]
    return script.count("\n", 0, starts[-1]) + 1 if starts else None


def declarations(script: str) -> Iterator[Declaration]:
    skipped = _platforms(script)
    for statement, line, blocks in _statements(script):
        statement = re.sub(r"^if *\(.*?\) +(?=\w)", "", statement)
        if statement.startswith("dependencies."):
            statement, blocks = statement.removeprefix("dependencies."), blocks + " dependencies "
        if "dependencies " not in blocks or _NOT_THE_APPS.search(blocks):
            continue
        if not (found := _DECLARATION.fullmatch(statement)) or found[2].strip("() ") in skipped:
            continue
        if configuration := _CONFIGURATION.fullmatch(found[1]):
            is_tool = configuration[2].lower() in ("compileonly", "annotationprocessor")
        elif not (is_tool := bool(_TOOLS.fullmatch(found[1]))) and not _LIBRARY.match(found[2]):
            continue
        is_for_tests = _FOR_TESTS.search(blocks) or _TEST_CONFIGURATION.match(found[1])
        yield Declaration(found[2], line, not is_tool and not is_for_tests, blocks)


def pods(script: str) -> Iterator[Declaration]:
    """Each `pod(…)` of Kotlin Multiplatform."""
    for statement, line, blocks in _statements(script) if "cocoapods" in script else ():
        if found := re.fullmatch(r"(?:cocoapods\.)?pod\s*[ (]\s*(.+)", statement, re.DOTALL):
            yield Declaration(found[1], line, ships=True, blocks=blocks)


def plugins(script: str) -> Iterator[tuple[str, int]]:
    """The id, or the catalog's accessor, of each plugin that is applied, with its line."""
    lines = Lines(script)
    for found in _PLUGIN.finditer(script):
        if not re.search(r"apply[ (]+false", found["rest"]):
            yield found["id"] or found["alias"], lines.at(found.start())


def coordinates(script: str) -> set[str]:
    """Each text that looks like a library, wherever it stands, as `group:name`."""
    return set(re.findall(r"""["']([\w.-]+:[\w.-]+)[:"']""", script))


def _statements(script: str) -> Iterator[tuple[str, int, str]]:
    """Each with its line, and with the headings of the blocks around it."""
    blocks = [("", 0)]
    start, line, brackets = 0, 1, 0
    for token in _TOKEN.finditer(script + "\n"):
        mark = token[0]
        if mark in "([":
            brackets += 1
        elif mark in ")]":
            brackets = max(brackets - 1, 0)
        elif mark in "{}" or (mark in ";\n" and not brackets and script[token.start() - 1 : token.start()] != ","):
            raw = script[start : token.start()]
            if statement := raw.strip():
                yield statement, line + raw[: raw.index(statement[0])].count("\n"), blocks[-1][0]
            line += script.count("\n", start, token.end())
            start = token.end()
            if mark == "{":
                # A condition may well mention tests or debugging in order to rule them out.
                heading = "" if re.match(r"(?:else|if|when)\b", statement) else statement[-80:]
                blocks.append((f"{blocks[-1][0][-800:]}{heading} ", brackets))
                brackets = 0
            elif mark == "}" and len(blocks) > 1:
                brackets = blocks.pop()[1]
