"""The declarations in a Gradle script, Groovy or Kotlin, found by their shape."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policyengine.apps.lockfiles.gradle_syntax import STRING, Statement
from policyengine.apps.lockfiles.gradle_variants import Variants, is_configuration
from policyengine.apps.lockfiles.texts import Lines

_ASSIGNMENT = re.compile(r"""\b(\w+)["']?\]?(?:: *String)? *[=:,] *(?:"([^"\n]*)"|'([^'\n]*)')""")
_HANDLER = r"(?:dependencies|getDependencies\(\))"
_BLOCK = re.compile(rf"{_HANDLER}(?:\.(?:apply|also|run|let|with|tap)\b|(?![\w.]))|\bDependencyHandler\w*\.")
_RECEIVER = re.compile(rf"((?:\w+(?:\([^()]*\)|\[[^\]]*\])?[?!]*\s*\.){{0,9}}?){_HANDLER}\s*\.")
_OWNER = re.compile(r"""configurations(?:\.\w+\(|\[|\.)["']?(\w+)""")
_CONDITION = re.compile(r"""^(?:[^(){}\n]{0,80}->\s*)?(?:if *\(.*?\)\s+(?=[\w"']))?""")
_ADDED = re.compile(r"""(?:\w+\.)?add(?:Provider)?\s*[( ]\s*([^,:]+),\s*(.+)""", re.DOTALL)
_ADDED_TO_OWNER = re.compile(rf"add\w*\s*[( ]\s*(?:(?:\w+\.)?{_HANDLER}\.create\s*\()?(.+)", re.DOTALL)
_CALLED = re.compile(r"""(?:(?:it|this|delegate)\.)?["']?(?:\$\{[^}]*\})?(\w+)["']?(?:\s*[(,]|\s)\s*(.+)""", re.DOTALL)
_NAME = re.compile(r"""["']?(?:\$\{[^}]*\})?(\w+)["']?""")
_LIBRARY = re.compile(r"""["'][\w.-]+:[\w.-]+[:"']|libs\.(?!versions|plugins)""")
_PLUGIN = re.compile(
    r"""\b(?:(?:id|apply)[ (]+(?:plugin *[:=] *)?["'](?P<id>[\w.-]+)["']"""
    r"|(?:alias|id|apply) *\( *(?P<alias>\w+\.plugins\.[\w.]+))(?=(?P<rest>[^;\n}]{0,200}))"
)
_NOT_THE_APPS = re.compile(r"\b(?:buildscript|constraints)\b")
_ADDS_NOTHING = re.compile(
    r"\b(?:buildscript|constraints|dependencyManagement|force|forcedModules|setForcedModules|exclude|withModule"
    r"|capabilitiesResolution|spotless|protobuf|dependencyAnalysis|licensee)\b"
)
_PLATFORM = re.compile(r"\b(?:platform|enforcedPlatform|testFixtures)\s*\([^()]*")
_DEFINITION = re.compile(r"""[\w.\[\]"'<>:?, ]{1,200}=(?!=)|(?:[\w.]+\.)?set\(""")
_GIVEN_A_NAME = re.compile(r"""(?:[\w"'\]] *[=:]|\bto|\bset\(\s*["']\w+["'],)\s*$""")
_MENTION = re.compile(rf"\.find(?:Library|Bundle)\([^()]*\)|{STRING}|(?<![\w.])[A-Za-z_]\w*(?:\.(?!find[LB])\w+)*")
_COORDINATES = re.compile(r"""["'][A-Za-z][\w-]*(?:(?:\.[\w-]+)+:[A-Za-z][\w.-]*[:@"']|:[A-Za-z][\w.-]*:[\d$+\[])""")


class Declaration(NamedTuple):
    """A statement that adds to a configuration. `notation` is all that follows the configuration's name."""

    notation: str
    line: int
    ships: bool
    blocks: str = ""
    """The headings of those around it."""


class _Addition(NamedTuple):
    configuration: str
    """Empty if it cannot be told."""
    notation: str


def variables(script: str) -> dict[str, str]:
    """The texts that are given a name: in an assignment, a map or `set("name", …)`."""
    return {name: double or single for name, double, single in _ASSIGNMENT.findall(script)}


def _platforms(script: str) -> set[str]:
    """The variables that hold a bill of materials, which only sets versions."""
    return set(re.findall(r"\b(\w+) *= *(?:platform|enforcedPlatform)\b", script))


def declarations(script: str, statements: Iterable[Statement], variants: Variants) -> Iterator[Declaration]:
    skipped = _platforms(script)
    for statement in statements:
        if (added := _addition(statement)) and added.notation.strip("() ") not in skipped:
            ships = variants.ships(added.configuration, statement.blocks)
            yield Declaration(added.notation, statement.line, ships, statement.blocks)


def _addition(statement: Statement) -> _Addition | None:
    is_in_block = bool(_BLOCK.search(statement.blocks))
    if not (is_in_block or "ependencies" in statement.text) or _NOT_THE_APPS.search(statement.blocks):
        return None
    text = _CONDITION.sub("", statement.text)
    if receiver := _RECEIVER.match(text):
        text = text[receiver.end() :]
    elif not is_in_block:
        return None
    if receiver and (owner := _OWNER.search(receiver[1])):
        found = _ADDED_TO_OWNER.fullmatch(text)
        return _Addition(owner[1], found[1]) if found else None
    if found := _ADDED.fullmatch(text):
        name = _NAME.fullmatch(found[1].strip())
        return _Addition(name[1] if name else "", found[2])
    if (found := _CALLED.fullmatch(text)) and (is_configuration(found[1]) or _LIBRARY.match(found[2])):
        return _Addition(found[1], found[2])
    return None


def mentions(script: str, statements: Iterable[Statement], variants: Variants) -> Iterator[tuple[str, int]]:
    """Whatever may stand for a library that ships, with its line, in a statement of any shape.

    A text that is only given a name counts where that name is used.
    """
    own_variables = set(re.findall(r"\b(?:(?:def|val|var|String) +|ext\.)(\w+)", script))
    for statement in statements:
        text = _PLATFORM.sub(lambda found: "\n" * found[0].count("\n"), statement.text)
        start = definition.end() if (definition := _DEFINITION.match(text)) else 0
        found = []
        for mention in _MENTION.finditer(text, start):
            if not _COORDINATES.match(mention[0]):
                is_name = mention[0][0] not in "\"'" and ("." in mention[0] or mention[0] in own_variables)
                if is_name and mention.start():
                    found.append(mention)
            elif not (definition and _GIVEN_A_NAME.search(text[max(mention.start() - 80, 0) : mention.start()])):
                found.append(mention)
        if found and _may_add_to_the_app(statement, variants):
            lines = Lines(text)
            yield from ((mention[0], statement.line + lines.at(mention.start()) - 1) for mention in found)


def _may_add_to_the_app(statement: Statement, variants: Variants) -> bool:
    if added := _addition(statement):
        return variants.ships(added.configuration, statement.blocks)
    code = re.sub(STRING, "", statement.text)
    return not _ADDS_NOTHING.search(statement.blocks + code) and variants.ships("", statement.blocks)


def pods(script: str, statements: Iterable[Statement]) -> Iterator[Declaration]:
    """Each `pod(…)` of Kotlin Multiplatform."""
    for text, line, blocks in statements if "cocoapods" in script else ():
        if found := re.fullmatch(r"(?:\w+\.)*pod\s*[ (]\s*(.+)", _CONDITION.sub("", text), re.DOTALL):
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
