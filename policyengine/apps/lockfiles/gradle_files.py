"""Libraries that a Gradle script takes from files: `files(…)`, `fileTree(…)`, and a name with no group."""

import posixpath
import re
from collections.abc import Collection

from policyengine.apps.lockfiles.texts import Lines

_ARCHIVE = re.compile(r"""["']([^"']*\.[aj]ar)["']""")
_FILES = re.compile(r"""\(?(?:\w+\.)?files\((?:\s*(?:(?:\w+\.)?file\()?["'][^"'*]*\.[aj]ar["']\)?\s*,?)+\s*\)""")
_TREE = re.compile(r"\(?(?:\w+\.)?fileTree\b")
_FOLDER = re.compile(r"""(?:\bdir["']?\s*(?:[:=]|to)|fileTree\s*\()\s*["']([^"']+)["']\s*[,)]""")
_FROM_ROOT = re.compile(r"\$\{?(?:project\.)?(?:rootDir|rootProject\.(?:projectDir|rootDir))\}?")
_FROM_MODULE = re.compile(r"\$\{?(?:project\.)?projectDir\}?")
_WRAPPED = re.compile(r"""artifacts\.add\(\s*["']default["']\s*,\s*file\(\s*["']([^"']+)["']""")


def names_files(notation: str) -> bool:
    return bool(re.match(r"\(?(?:\w+\.)?(?:files|fileTree)\b", notation))


def archives_in(notation: str, module: str, root: str, present: Collection[str]) -> list[str] | None:
    """The names of the files, or None if they cannot be told. `present` has the paths of the project's archives."""
    if _FILES.match(notation):
        names = [posixpath.basename(path) for path in _ARCHIVE.findall(notation)]
        return None if any("$" in name for name in names) else names
    if not (_TREE.match(notation) and (found := _FOLDER.search(notation))):
        return None
    start = root if _FROM_ROOT.match(found[1]) or notation.startswith("rootProject") else module
    place = _FROM_ROOT.sub(".", _FROM_MODULE.sub(".", found[1]))
    folder = posixpath.normpath(posixpath.join(start, place))
    # The first part of every path is the folder that was given, and what lies outside it has not been seen.
    if "$" in place or not module or folder.partition("/")[0] != module.partition("/")[0]:
        return None
    return [posixpath.basename(path) for path in present if path.startswith(f"{folder}/")]


def wrapped_archives(script: str) -> list[tuple[str, int]]:
    """Of a module that only stands for a file, as Android Studio makes them: the file's name, with its line."""
    lines = Lines(script)
    return [(posixpath.basename(it[1]), lines.at(it.start())) for it in _WRAPPED.finditer(script)]
