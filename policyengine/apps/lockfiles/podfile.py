"""The pods that a `Podfile` names, and which of them only its test targets have."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from policyengine.apps.dependency import reachable

_STRING = r"""(?<!\\)"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_COMMENT = re.compile(rf"({_STRING})|#[^\n]*|^=begin\b.*?(?:^=end\b|\Z)", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(rf"{_STRING}|[][();\n]")
_POD_CALL = re.compile(rf"{_STRING}|(?<![\w.:@$])(pod)(?: *\(\s*| +(?!(?:do|if|unless|in|then)\b)(?=['\"\w*@$:%]))")
_POD_NAME = re.compile(r"""(?:['"]([^'"]+)['"]|(\w+))\s*(?:,\s*(?:['"]([^'"]+)['"])?|[)}]|$|(?:if|unless|end)\b)""")
_LIST = r"%w[\[(][^][()#]*[\])]|\[(?:\s*['\"][^'\"#]+['\"]\s*,?)*\s*\]"
_LOOP = re.compile(rf"(?:(?<![\w\])])({_LIST})\.each *)?(?:\bdo|\{{) *\|([\w, ]+)\|")
_SUBSPECS = re.compile(rf"\bsubspecs(?: *=>|:)\s*({_LIST})?")
_OTHER_FILE = re.compile(r"podspec\b|(?:(?:instance_)?eval|load|require_relative)\b(?!.*(?:node_modules|[Ff]lutter))")
_TARGET = re.compile(r"""target[ (]+['":]+([^'"]+?)['")]* +do\b""")
_OPENS = re.compile(r"(?:def|if|unless|case|while|until|for|begin|class|module)\b|.*(?:\bdo(?: *\|[^|]*\|)?$|= *if )")
_ONLY_DEBUG = re.compile(
    r"""\bconfigurations?(?: *=>|:) *(?:['"]Debug['"]|\[ *['"]Debug['"] *,? *\]|%w[\[(] *Debug *[\])])"""
    r" *(?:[)} ]*(?:$|(?:if|unless|end)\b)|, *:?\w+(?::| *=>))"
)
_DEBUG_AS_RELEASE = re.compile(r"""['"]Debug['"] *(?:=>|:) *:release\b""")
_TEST_NAME = re.compile(r"(?:Tests?|Specs|Testing|[-_ ]tests?)(?:[-_ ]?(?:iOS|macOS|tvOS))?$")
_SUITE_NAME = re.compile(r"Tests|Specs|[-_ ]tests")
_MOST_LOOPED = 200


class Mention(NamedTuple):
    """A pod or one of its subspecs."""

    spec: str
    version: str | None
    line: int
    ships: bool


class Podfile(NamedTuple):
    """`unresolved` has each statement, with its line, that may bring pods which only running it would name."""

    mentions: list[Mention]
    unresolved: list[tuple[int, str]]
    other_code: str
    """All but the pods that were understood."""


@dataclass(eq=False)
class _Scope:
    """A target or a method."""

    name: str = ""
    parent: "_Scope | None" = None
    is_test: bool = False
    pods: list[Mention] = field(default_factory=list)
    unresolved: list[tuple[int, str]] = field(default_factory=list)
    words: set[str] = field(default_factory=set)


def read_podfile(text: str, test_bundles: Mapping[str, bool]) -> Podfile:
    """`test_bundles` says of each target of the Xcode project, if that is there, whether it builds tests."""
    top = _Scope()
    targets, methods = list[_Scope](), dict[str, _Scope]()
    stack = [top]
    looped: dict[str, list[str]] = {}
    other_code = []
    for number, statement in _statements(text):
        scope = stack[-1]
        is_closed = bool(re.search(r"\bend$", statement))
        if target := _TARGET.match(statement):
            scope = _Scope(target[1], parent=scope if scope.name else None)
            targets.append(scope)
        elif method := re.match(r"def +(\w+)", statement):
            scope = methods.setdefault(method[1], _Scope())
            looped = {}
        else:
            scope.words.update(re.findall(r"\w+", statement))
        if re.match(r"end\b", statement):
            stack = stack[:-1] or stack
            looped = {}
        elif _OPENS.match(statement) and not is_closed:
            stack.append(scope)
        if loop := _LOOP.search(statement):
            looped = {loop[2].strip(): _words(loop[1])} if loop[1] else {}
        pods = _pods(statement, number, looped)
        if statement.endswith("}") or is_closed:
            looped = {}
        if pods is None or _OTHER_FILE.match(statement):
            scope.unresolved.append((number, statement))
        if pods:
            scope.pods += pods
        else:
            other_code.append(statement)
    # Where the blocks do not add up, Ruby was misread, and no pod is taken for a test's.
    if len(stack) == 1:
        _mark_tests(top, targets, methods, test_bundles)
    scopes = [top, *targets, *methods.values()]
    unresolved = sorted(each for scope in scopes if not scope.is_test for each in scope.unresolved)
    # A statement that is not understood may give the app the very pods that its tests have.
    debug_may_ship = any(map(_DEBUG_AS_RELEASE.search, other_code))
    mentions = [
        pod._replace(ships=bool(unresolved) or (not scope.is_test and (pod.ships or debug_may_ship)))
        for scope in scopes
        for pod in scope.pods
    ]
    return Podfile(mentions, unresolved, "\n".join(other_code))


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each on one line, with the number of the line on which it starts."""
    code = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text) + "\n"
    start, line, brackets = 0, 1, 0
    line_start, goes_on = 0, False
    for token in _TOKEN.finditer(code):
        if token[0] in "([":
            brackets += 1
        elif token[0] in ")]":
            brackets = max(brackets - 1, 0)
        elif token[0] in ";\n":
            if last_line := code[line_start : token.start()].rstrip():
                goes_on = last_line.endswith((",", "\\"))
            line_start = token.end()
            if token.end() < len(code) and (brackets or goes_on):
                continue
            raw = code[start : token.start()]
            if statement := " ".join(raw.replace("\\\n", " ").split()):
                yield line, statement
            line += code.count("\n", start, token.end())
            start = token.end()


def _words(literal: str) -> list[str]:
    return re.findall(r"[^\s,'\"\[\]()]+", literal.removeprefix("%w"))


def _pods(statement: str, line: int, looped: Mapping[str, list[str]]) -> list[Mention] | None:
    """None if some pod's name, or its subspecs, cannot be told. `looped` has the values of a loop's variable."""
    calls = [call for call in _POD_CALL.finditer(statement) if call[1]]
    ends = [call.start() for call in calls[1:]] + [len(statement)]
    pods = []
    for call, end in zip(calls, ends, strict=False):
        arguments = statement[call.end() : end]
        if not (found := _POD_NAME.match(arguments)):
            return None
        names = [found[1] or f"#{{{found[2]}}}"]
        for variable, values in looped.items():
            if (placeholder := f"#{{{variable}}}") in names[0] and len(values) <= _MOST_LOOPED:
                names = [names[0].replace(placeholder, value) for value in values]
        subspecs = _SUBSPECS.search(arguments)
        if any("#" in name for name in names) or (subspecs and not subspecs[1]):
            return None
        if subspecs and (parts := _words(subspecs[1])):
            names = [f"{name}/{part}" for name in names for part in parts]
        pods += [Mention(name, found[3], line, not _ONLY_DEBUG.search(arguments)) for name in names]
    return pods


def _mark_tests(top: _Scope, targets: list[_Scope], methods: dict[str, _Scope], bundles: Mapping[str, bool]) -> None:
    names = {target.name for target in targets}
    for target in targets:
        target.is_test = bundles[target.name] if target.name in bundles else _seems_to_be_tests(target, names)
    # A target has the pods of those around it.
    for target in reversed(targets):
        if target.parent and not target.is_test:
            target.parent.is_test = False
    if all(target.is_test for target in targets):
        for target in targets:
            target.is_test = False

    def called_from(scopes: list[_Scope]) -> set[str]:
        first = (name for scope in scopes for name in scope.words & methods.keys())
        return reachable(first, lambda name: methods[name].words & methods.keys())

    for name in called_from(targets) - called_from([top, *(target for target in targets if not target.is_test)]):
        methods[name].is_test = True


def _seems_to_be_tests(target: _Scope, names: set[str]) -> bool:
    """No sign is enough by itself: an app may be called SpeedTest, and an extension inherits search paths too."""
    if not (ending := _TEST_NAME.search(target.name)):
        return False
    if "search_paths" in target.words:
        return True
    has_host = target.parent or any(target.name[:length] in names for length in range(1, len(target.name)))
    return bool(has_host and _SUITE_NAME.match(ending[0]))
