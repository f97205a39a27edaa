"""A Gradle script, Groovy or Kotlin, as statements within blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PLACEHOLDER = r"""\$\{(?:[^{}"'\n]|"[^"\n]{0,200}"|'[^'\n]{0,200}'){0,200}+\}"""
STRING = rf""""(?:{_PLACEHOLDER}|[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""

_LONG_TEXT = r'""".*?"{3,}' + r"|'{3}.*?'{3}"
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_UNENDED = r"""(?P<unended>(?:/\*|"{3}|'{3}).*)"""
# Where an operand is due, a slash cannot divide, so it begins a text.
_SLASHY = (
    r"(?P<operator>[~=(,\[:?!&|+{]|\b(?:return|case)\b)(?P<space>\s*+)/(?![/*])(?P<slashy>(?:\\/|[^/])++)/"
    r"|\$/(?P<dollar_slashy>.*?)/\$|(?P<unended_slashy>\$/.*)"
)
_KOTLIN = re.compile(rf"(?P<long>{_LONG_TEXT})|{_COMMENT}|{_UNENDED}|(?P<string>{STRING})", re.DOTALL)
_GROOVY = re.compile(rf"{_KOTLIN.pattern}|{_SLASHY}", re.DOTALL)
_TOKEN = re.compile(rf"{STRING}|[{{}}()\[\];\n]")


class Statement(NamedTuple):
    """The heading of a block is one too."""

    text: str
    line: int
    blocks: str
    """The headings of those around it, one on each line."""


def without_comments(script: str, is_groovy: bool) -> str:
    """Every text gets ordinary quotes, and is emptied if they cannot hold it. The lines keep their numbers."""

    def replacement(found: re.Match[str]) -> str:
        parts = found.groupdict("")
        if parts["string"]:
            return parts["string"]
        if parts["unended"] or parts.get("unended_slashy"):
            # It hides the rest of the script, as a block that never ends may.
            return "{" + "\n" * found[0].count("\n")
        text = parts["long"][3:-3] or parts.get("slashy") or parts.get("dollar_slashy")
        if not text:
            return "\n" * found[0].count("\n")
        quoted = '""' if re.search(r'["\\\n]', text) else f'"{text}"'
        return parts.get("operator", "") + parts.get("space", "") + quoted + "\n" * text.count("\n")

    return (_GROOVY if is_groovy else _KOTLIN).sub(replacement, script)


def unclosed_block(script: str) -> int | None:
    """The line of a block that never ends, which shows that the script is cut short or was misread."""
    starts = []
    for token in _TOKEN.finditer(script):
        if token[0] == "{":
            starts.append(token.start())
        elif token[0] == "}":
            del starts[-1:]
    return script.count("\n", 0, starts[-1]) + 1 if starts else None


def statements(script: str) -> Iterator[Statement]:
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
            text = raw.strip()
            yield from _branches(raw, line, blocks[-1][0])
            line += script.count("\n", start, token.end())
            start = token.end()
            if mark == "{":
                # A condition may well mention tests or debugging in order to rule them out.
                heading = "" if re.match(r"(?:else|if|when)\b", text) else " ".join(text[-80:].split())
                blocks.append((f"{blocks[-1][0][-800:]}{heading}\n", brackets))
                brackets = 0
            elif mark == "}" and len(blocks) > 1:
                brackets = blocks.pop()[1]
    # Something is left only if a bracket was never closed.
    yield from _branches(script[start:], line, blocks[-1][0])


def _branches(code: str, line: int, blocks: str) -> Iterator[Statement]:
    """`if (a) b else c` is two statements."""
    for branch in re.split(r"\belse\b(?= )", code):
        if text := branch.strip():
            yield Statement(text, line + branch[: branch.index(text[0])].count("\n"), blocks)
        line += branch.count("\n")
