"""The other scripts that a Gradle script brings in with `apply from:`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from policyengine.apps.dependency import Unresolved
from policyengine.apps.lockfiles.gradle_syntax import STRING, Statement
from policyengine.apps.project import Project, ancestors, document_of
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import warning
from policyengine.model.knowledge import table

_APPLY = re.compile(
    rf"""\bapply[\s(\[]+(?:mapOf\(\s*)?(?:\w+\s*[:=][^,]{{1,200}},\s*)?["']?from["']?\s*(?:[:=]|to\b)(?P<script>.*)"""
    rf"|{STRING}",
    re.DOTALL,
)
_APPLY_BLOCK = re.compile(r"(?:^|\n)(?:project\.)?apply\n$")
_FROM = re.compile(r"from[\s(](?P<script>.*)", re.DOTALL)
_OTHER_ARGUMENT = re.compile(r",\s*to\s*[:=].*", re.DOTALL)
_MODULE = re.compile(r"""\bproject\(\s*["']:?([^"']+)["']\s*\)""")
_PLACEHOLDER = re.compile(r"\$\{([^}]*)\}|\$(\w+(?:\.\w+)*)")
_PART = re.compile(rf"(?P<text>{STRING})|(?P<name>\w+)|(?P<comma>,)|(?P<other>[^\s.()\]+])")
_ROOT = ("rootDir", "rootProject", "settingsDir", "getRootDir", "getRootProject", "settingsDirectory")
_HERE = ("projectDir", "getProjectDir", "projectDirectory", "sourceFile")
_PARENT = ("parent", "parentFile", "getParent", "getParentFile")
_CHILD = ("file", "resolve")
_SAME_PLACE = ("new", "File", "project", "buildscript", "layout", "ext", "path", "absolutePath", "getPath", "toString")
_ROOT_MARK = "\0"
_LONGEST = 1000
"""Characters of code that name a script."""
_ASSIGNMENT = re.compile(rf"\b(\w++)\s*+=(?!=)(?=\s*([^\n;]{{1,{_LONGEST}}}))")


class AppliedScripts:
    """Finds them for one build. `scripts` has the build's own, by path."""

    def __init__(self, project: Project, root: str, scripts: Mapping[str, str]) -> None:
        self._project = project
        self._root = root
        self._scripts = scripts

    def in_script(
        self, path: str, file: Item, statements: Iterable[Statement], variables: Mapping[str, str]
    ) -> tuple[list[str], list[Unresolved]]:
        """The paths of those that are in the project, and the statements whose script is not found."""
        found, unresolved = [], []
        applications = list(_applications(statements))
        assigned = _assignments(self._scripts[path]) if applications else {}
        for statement, code in applications:
            definitions = {name: assigned[name] for name in _names_in(code) if name in assigned}
            place = _place(code, variables, definitions)
            present = [] if place is None else self._scripts_at(place, path)
            found += present
            inputs = " ".join(definitions.values())
            if present or self._is_a_packages(f"{code} {inputs}", posixpath.dirname(path)):
                continue
            if place is None:
                message = "cannot tell which script this is without running the build, and it may add dependencies"
                hint = "write its path out, or give a CycloneDX bill of materials"
            else:
                message = "this script is not among the project's Gradle files, and may add dependencies"
                hint = "give a folder that has it too, or a CycloneDX bill of materials"
            fault = warning("unresolved", message, hint).at(file.source, statement.line)
            unresolved.append(Unresolved(file, fault, statement.text, f"{inputs} {place or ''}"))
        return found, unresolved

    def _scripts_at(self, place: str, applier: str) -> list[str]:
        folder, name = posixpath.split(applier)
        starts = [folder]
        if place.startswith(_ROOT_MARK):
            # With no settings script, any folder above may be the root.
            starts = [self._root] if self._root else list(ancestors(folder))
        elif not name.startswith(("build.gradle", "settings.gradle")):
            # A shared script's paths start at whichever module applies it.
            starts += self._module_folders
        paths = (posixpath.normpath(posixpath.join(start, place.replace(_ROOT_MARK, "."))) for start in starts)
        return [path for path in paths if path in self._project.files and path.endswith((".gradle", ".kts"))]

    @cached_property
    def _module_folders(self) -> list[str]:
        return [folder for folder, name in map(posixpath.split, self._scripts) if name.startswith("build.gradle")]

    def _is_a_packages(self, code: str, folder: str) -> bool:
        """It comes with Flutter or a JavaScript package, whose dependencies are read from their own lists."""
        signs = table("apps/linking")["gradle_scripts"]
        if any(sign in code for sign in signs["frameworks"]):
            return True
        if any(sign in code for sign in signs["packages"]):
            return self._project.nearest(folder, "package.json") is not None
        module, packages = _MODULE.search(code), self._project.nearest(folder, "package.json", "pubspec.yaml")
        if not (module and packages):
            return False
        # The module of `@scope/name` is `scope_name`.
        name = re.escape(module[1]).replace("_", "[_/]")
        return bool(re.search(rf'[\s"@]{name}"?\s*:', document_of(packages[1]).loose_text))


def _applications(statements: Iterable[Statement]) -> Iterator[tuple[Statement, str]]:
    """Each statement that applies a script, with the code that names it."""
    for statement in statements:
        if statement.text.startswith("from") and _APPLY_BLOCK.search(statement.blocks):
            matches = _FROM.finditer(statement.text)
        elif "apply" in statement.text:
            matches = _APPLY.finditer(statement.text)
        else:
            continue
        for found in matches:
            if found["script"] is not None:
                yield statement, _OTHER_ARGUMENT.sub("", found["script"][:_LONGEST])


def _assignments(script: str) -> dict[str, str]:
    """The code that is assigned to each variable."""
    values: dict[str, list[str]] = defaultdict(list)
    for name, value in _ASSIGNMENT.findall(script):
        values[name].append(value)
    # With several values it may have any, and the mark between them is no part of a path.
    return {name: " | ".join(dict.fromkeys(each))[:_LONGEST] for name, each in values.items()}


def _names_in(code: str) -> list[str]:
    placeholders = " ".join(found[0] for found in _PLACEHOLDER.finditer(code))
    return re.findall(r"\w+", f"{re.sub(STRING, ' ', code)} {placeholders}")


def _place(code: str, variables: Mapping[str, str], definitions: Mapping[str, str]) -> str | None:
    """The path that some code spells, or None if it takes running. That of the build's root is `_ROOT_MARK`."""
    code = _MODULE.sub(lambda module: f'rootDir, "{module[1].replace(":", "/")}"', code)
    place = ""
    for part in _PART.finditer(code):
        name = part["name"]
        piece: str | None
        if part["text"]:
            piece = _filled_in(part["text"][1:-1], variables, definitions)
        elif name in definitions and not _is_member_or_call(part):
            piece = _place(definitions[name], variables, {})
        elif name in _ROOT:
            piece = "" if place else _ROOT_MARK
        elif name in _HERE:
            piece = "" if place else "."
        elif name in _PARENT:
            piece = "" if "sourceFile" in code else "/.."
        elif part["comma"] or name in _CHILD:
            piece = "/" if place else ""
        elif name in _SAME_PLACE:
            piece = ""
        else:
            piece = variables.get(name or "")
        if piece is None or "$" in piece:
            return None
        place += piece
    return place or None


def _is_member_or_call(name: re.Match[str]) -> bool:
    return name.string.endswith(".", 0, name.start()) or name.string.startswith("(", name.end())


def _filled_in(text: str, variables: Mapping[str, str], definitions: Mapping[str, str]) -> str:
    """What cannot be told stays a `$`."""
    return _PLACEHOLDER.sub(lambda found: _place(found[1] or found[2] or "", variables, definitions) or "$", text)
