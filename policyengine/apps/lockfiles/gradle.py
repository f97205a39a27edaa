"""Gradle builds: scripts, catalogs and lockfiles, and which modules end up in the app."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from policyengine.apps.dependency import ONLY_TESTS, Dependency, Listing, Unresolved, reachable
from policyengine.apps.lockfiles import gradle_files, gradle_script, gradle_syntax
from policyengine.apps.lockfiles.gradle_applied import AppliedScripts
from policyengine.apps.lockfiles.gradle_catalog import Library, accessor, library_at, read_catalog
from policyengine.apps.lockfiles.gradle_lock import read_lock
from policyengine.apps.lockfiles.gradle_variants import Variants, may_extend
from policyengine.apps.lockfiles.texts import script_of
from policyengine.apps.project import Project, document_of
from policyengine.inputs.items import Item
from policyengine.inputs.names import BUILD_LOGIC, is_gradle_file
from policyengine.model.diagnostics import quote, warning
from policyengine.model.knowledge import table

_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_BUILD_LOGIC = re.compile(rf"(?:^|/)(?:{BUILD_LOGIC})(?:/.*)?$")
_MODULE_FOLDER = re.compile(r"/(?:dependencies|gradle/dependency-locks|libs)$")
_TEST_MODULE = re.compile(r"(?:^|[/_-])(?:tests?|testing|\w*benchmarks?|baselineprofile|lint)(?:$|[/_-])")
_NO_LIBRARY = re.compile(r"\(?(?:platform|enforcedPlatform|gradleApi|localGroovy|testFixtures)\b")
_MODULE = re.compile(r"""project\(\s*(?:path\s*[:=]\s*)?["']([^"']+)|\bprojects\.([\w.]+)""")
_NAMED_ARGUMENT = re.compile(r"""\b(group|name|version|ext)\s*[:=]\s*(?:["']([^"']*)["']|([\w.]+))""")
_ARGUMENT = re.compile(r""""([^"]*)"|'([^']*)'|([A-Za-z_][\w.]*)""")
_JOINED = re.compile(r"""(["']) *\+ *([\w.]+)""")
_LOOKED_UP = re.compile(r"""\.find(Library|Bundle)\(\s*"([^"]+)"\s*\)""")
_PLACEHOLDER = re.compile(r"\$\{([^}]*)\}|\$(\w+(?:\.\w+)*)")
_APPLICATION = re.compile(r"\bapplicationId\b|\bandroid\.?[aA]pplication\b(?!.{0,200}apply[ (]+false)")
_NO_AUTO_INSTALLATION = re.compile(r"autoInstallation\s*[{.]\s*enabled(?:\s*=\s*|\.set\()false\b")
_LOCK = "turn on Gradle's dependency locking, or give a CycloneDX bill of materials"


@dataclass
class _Module:
    listing: Listing = field(default_factory=Listing)
    needs: dict[str, bool] = field(default_factory=dict)
    """Other modules by `_key`, and whether each ships with this one."""
    mentioned: list[Dependency] = field(default_factory=list)
    """The libraries that its scripts name outside of tests and tools, in whatever way."""
    scripts: set[str] = field(default_factory=set)
    """Those that have been read for it."""
    applied: list[str] = field(default_factory=list)
    """The project's scripts that those apply."""


def read(project: Project, listing: Listing) -> None:
    builds: dict[str, dict[str, Item]] = defaultdict(dict)
    for path, file in project.files.items():
        if is_gradle_file(path):
            folder = _BUILD_LOGIC.sub("", posixpath.dirname(path))
            settings = project.nearest(folder, *_SETTINGS)
            builds[settings[0] if settings else ""][path] = file
    for root, files in builds.items():
        # Flutter builds its Android app from android/, whatever lies beside the pubspec.
        is_stray = project.file(root, "pubspec.yaml") and posixpath.join(root, "android") in builds
        _Build(project, root, files, listing).add("in a Gradle build that Flutter does not use" if is_stray else None)


def _key(path: str) -> str:
    """The same for a module's folder, its path in Gradle and its accessor under `projects`."""
    return re.sub("[-_]", "", re.sub("[/:]", ".", path)).strip(".").lower()


class _Build:
    """The files under one `settings.gradle`."""

    def __init__(self, project: Project, root: str, files: dict[str, Item], listing: Listing) -> None:
        self._root = root
        self._files = files
        self._archives = project.java_archives
        self._listing = listing
        self._scripts: dict[str, str] = {}
        self._statements: dict[str, list[gradle_syntax.Statement]] = {}
        self._variants = Variants()
        self._variables: dict[str, str] = {}
        self._catalog: dict[str, list[Library]] = {}
        self._modules: dict[str, _Module] = defaultdict(_Module)
        # An included build often borrows the catalog of the build around it.
        shared = project.nearest(root, "gradle/libs.versions.toml")
        for path, file in ({"libs.versions.toml": shared[1]} | files if shared else files).items():
            with listing.reading(file):
                self._load(path, file)
        self._applied = AppliedScripts(project, root, self._scripts)

    def _load(self, path: str, file: Item) -> None:
        name = posixpath.basename(path)
        if name.endswith(".toml"):
            prefix = accessor(name.partition(".")[0])
            self._catalog |= {f"{prefix}.{alias}": libraries for alias, libraries in read_catalog(file).items()}
        elif name == "gradle.properties":
            self._variables |= re.findall(r"^ *(\w+) *= *(\S+)", document_of(file).loose_text, re.MULTILINE)
        elif name.endswith((".gradle", ".kts", ".kt")):
            self._scripts[path] = gradle_syntax.without_comments(script_of(file), is_groovy=name.endswith(".gradle"))
            self._statements[path] = list(gradle_syntax.statements(self._scripts[path]))
            self._variants.learn_names(self._statements[path])
            self._variables |= gradle_script.variables(self._scripts[path])

    def add(self, left_out: str | None) -> None:
        # What is locked comes first, so that its version is the one that is shown.
        for path, file in sorted(self._files.items(), key=lambda entry: entry[0] in self._scripts):
            folder, name = posixpath.split(path)
            is_logic = _BUILD_LOGIC.search(folder)
            if is_logic and "/src/" not in path:
                continue
            place = "" if is_logic else _MODULE_FOLDER.sub("", folder).removeprefix(self._root)
            with self._listing.reading(file):
                if not name.startswith(("settings", "buildscript")):
                    self._read(path, file, self._modules[place])
                elif name in _SETTINGS and path in self._scripts:
                    self._note_applied(path, file, self._modules[place])
        shipped = self._shipped_modules()
        shipping = [module for place, module in self._modules.items() if place in shipped]
        self._read_applied(shipping)
        self._add_unaccounted(shipping)
        for place, module in self._modules.items():
            reason = left_out or (None if place in shipped else ONLY_TESTS)
            for dependency in module.listing.shipped:
                self._listing.add(dependency, reason)
            self._listing.left_out += module.listing.left_out
            if reason is None:
                self._listing.unresolved += [self._with_loose_libraries(it) for it in module.listing.unresolved]

    def _note_applied(self, path: str, file: Item, module: _Module) -> None:
        found, unresolved = self._applied.in_script(path, file, self._statements[path], self._variables)
        module.applied += found
        for each in unresolved:
            module.listing.add_unresolved(each)

    def _read_applied(self, modules: list[_Module]) -> None:
        """A script ships with the module that applies it, even from a folder that is named for tests."""
        unread = self._scripts.keys() - {path for module in modules for path in module.scripts}
        for module in modules:
            while module.applied:
                if (path := module.applied.pop()) in unread:
                    unread.remove(path)
                    with self._listing.reading(self._files[path]):
                        self._read_script(path, self._files[path], module)

    def _add_unaccounted(self, modules: list[_Module]) -> None:
        """Scripts can add a library in endless ways, so one that is named in a way that we do not know is kept."""
        accounted = {dependency.name for module in modules for dependency in module.listing.shipped}
        for module in modules:
            warned = {(it.fault.source, it.fault.line) for it in module.listing.unresolved}
            for library in module.mentioned:
                if library.name in accounted:
                    continue
                accounted.add(library.name)
                module.listing.add(library)
                if (library.file.source, library.line) not in warned:
                    message = f"cannot tell whether {quote(library.name)} ships without running the build, so it counts"
                    fault = warning("unresolved", message, "declare it plainly, in a `dependencies` block")
                    unresolved = Unresolved(library.file, fault.at(library.file.source, library.line), library.name, "")
                    with self._listing.reading(library.file):
                        module.listing.add_unresolved(unresolved)

    def _variants_for(self, path: str) -> Variants:
        """What a module's own script says about its configurations does not hold for the other modules."""
        folder = posixpath.dirname(path)
        extensions = (
            statement
            for other, statements in self._extensions.items()
            if posixpath.dirname(other) == folder
            or not (self._is_a_modules_own(path) and self._is_a_modules_own(other))
            for statement in statements
        )
        return self._variants.with_extensions_in(extensions)

    def _is_a_modules_own(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return name.startswith("build.gradle") and folder != self._root

    @cached_property
    def _extensions(self) -> dict[str, list[gradle_syntax.Statement]]:
        found = {path: list(filter(may_extend, statements)) for path, statements in self._statements.items()}
        return {path: statements for path, statements in found.items() if statements}

    def _with_loose_libraries(self, unresolved: Unresolved) -> Unresolved:
        return unresolved._replace(inputs=f"{unresolved.inputs} {self._loose_libraries}")

    @cached_property
    def _loose_libraries(self) -> str:
        """Those that the scripts or catalogs name and no statement is known to use. An unresolved one may."""
        named = {name for script in self._scripts.values() for name in gradle_script.coordinates(script)}
        named.update(library.name for libraries in self._catalog.values() for library in libraries)
        for module in self._modules.values():
            named -= {it.name for it in module.listing.shipped} | {it.name for it, _ in module.listing.left_out}
        return " ".join(sorted(named))

    def _shipped_modules(self) -> set[str]:
        """A module ships unless only tests and tools refer to it, or none does and its name says that it is theirs."""
        places = {_key(place): place for place in self._modules}
        referred = {key for module in self._modules.values() for key in module.needs}
        unreferred = [place for key, place in places.items() if key not in referred]
        tops = [place for place in unreferred if not _TEST_MODULE.search(place)]
        apps = [
            posixpath.dirname(path).removeprefix(self._root)
            for path, script in self._scripts.items()
            if _APPLICATION.search(script)
        ]
        if not apps and not any(tops):
            # With no other module to test, the name is only a name.
            tops = unreferred

        def needed(place: str) -> list[str]:
            return [places[key] for key, ships in self._modules[place].needs.items() if ships and key in places]

        return reachable(self._modules.keys() & [*tops, *apps], needed)

    def _read(self, path: str, file: Item, module: _Module) -> None:
        if path.endswith((".lockfile", ".txt")):
            read_lock(file, module.listing, self._variants)
        elif path.endswith(".aar"):
            module.listing.add(Dependency(posixpath.basename(path), None, "maven", file))
        elif path in self._scripts:
            self._read_script(path, file, module)

    def _read_script(self, path: str, file: Item, module: _Module) -> None:
        script, statements, folder = self._scripts[path], self._statements[path], posixpath.dirname(path)
        variants = self._variants_for(path)

        def unresolved(line: int, statement: str, inputs: str, message: str, hint: str = _LOCK) -> None:
            fault = warning("unresolved", message, hint).at(file.source, line)
            module.listing.add_unresolved(Unresolved(file, fault, statement, inputs))

        def unknown(declaration: gradle_script.Declaration, noun: str, hint: str) -> None:
            notation = declaration.notation.rstrip(") ")
            notation += ")" * (notation.count("(") - notation.count(")"))
            message = f"cannot tell which {noun} {quote(notation)} is without running the build"
            values = [variables.get(word, "") for word in re.findall(r"\w+", notation)]
            # What a loop goes through may be named anywhere in the script.
            is_looped = re.search(r"\b(?:each\w*|forEach\w*|for|map|collect)\b", declaration.blocks)
            unresolved(declaration.line, notation, script if is_looped else " ".join(values), message, hint)

        if line := gradle_syntax.unclosed_block(script):
            message = "this block or comment never ends, so dependencies may be missed"
            unresolved(line, "a block that never ends", script, message, "check its braces")
        module.scripts.add(path)
        self._note_applied(path, file, module)
        variables = self._variables | gradle_script.variables(script)
        for declaration in gradle_script.declarations(script, statements, variants):
            if not self._declare(declaration, folder, file, variables, module) and declaration.ships:
                is_module = _MODULE.search(declaration.notation)
                unknown(
                    declaration, "library", "check out that module, or give the whole build" if is_module else _LOCK
                )
        for mention, line in gradle_script.mentions(script, statements, variants):
            if not re.match(r"\w+\.(?:plugins|versions)\.", mention):
                libraries = self._libraries(mention, variables) or ()
                module.mentioned += [Dependency(it.name, it.version, "maven", file, line) for it in libraries]
        for declaration in gradle_script.pods(script, statements):
            if found := re.match(r"""(?:name *= *)?["']([^"'$/]+)/?([^"'$]*)["']\s*(?:[,)]|$)""", declaration.notation):
                products = (found[2],) if found[2] else ()
                module.listing.add(Dependency(found[1], None, "cocoapods", file, declaration.line, products=products))
            else:
                unknown(declaration, "pod", "write its name out")
        for name, line in [*gradle_files.wrapped_archives(script), *self._brought_by_plugins(script)]:
            module.listing.add(Dependency(name, None, "maven", file, line))

    def _brought_by_plugins(self, script: str) -> Iterator[tuple[str, int]]:
        if _NO_AUTO_INSTALLATION.search(script):
            return
        for name, line in gradle_script.plugins(script):
            aliased = self._catalog.get(accessor(name.partition(".get")[0]))
            library = table("apps/linking")["gradle_plugins"].get(aliased[0].name if aliased else name)
            if library:
                yield library, line

    def _declare(
        self,
        declaration: gradle_script.Declaration,
        folder: str,
        file: Item,
        variables: dict[str, str],
        module: _Module,
    ) -> bool:
        """False if it is not understood."""
        notation, ships = declaration.notation, declaration.ships
        if other := _MODULE.search(notation):
            key = _key(other[1] or other[2])
            module.needs[key] = ships or module.needs.get(key, False)
            return self._may_have_module(key)
        if gradle_files.names_files(notation):
            names = gradle_files.archives_in(notation, folder, self._root, self._archives)
            libraries = None if names is None else [Library(name, None) for name in names]
        else:
            libraries = self._libraries(notation, variables)
        for library in libraries or ():
            dependency = Dependency(library.name, library.version, "maven", file, declaration.line)
            module.listing.add(dependency, None if ships else ONLY_TESTS)
        return libraries is not None

    def _may_have_module(self, key: str) -> bool:
        """One that is not there, such as a Git submodule that is not checked out, hides its dependencies."""
        return self._places_modules_in_code or key in self._module_keys

    @cached_property
    def _module_keys(self) -> set[str]:
        return {_key(posixpath.dirname(path).removeprefix(self._root)) for path in self._scripts}

    @cached_property
    def _places_modules_in_code(self) -> bool:
        settings = (script for path, script in self._scripts.items() if path.endswith(_SETTINGS))
        return any(re.search(r"\bprojectDir\s*=|\bapply[ (]+from", script) for script in settings)

    def _libraries(self, notation: str, variables: dict[str, str]) -> list[Library] | None:
        """None if the notation, or some part of it, is not understood."""
        if _NO_LIBRARY.match(notation):
            return []
        if kotlin := re.match(r'kotlin\("([\w-]+)"', notation):
            return [Library(f"org.jetbrains.kotlin:kotlin-{kotlin[1]}", None)]
        if looked_up := _LOOKED_UP.search(notation):
            section = "libs.bundles" if looked_up[1] == "Bundle" else "libs"
            return self._catalog.get(f"{section}.{accessor(looked_up[2])}")
        named = {key: quoted or f"${name}" for key, quoted, name in _NAMED_ARGUMENT.findall(notation)}
        if "name" in named and not named.get("group", "").strip("$"):
            name = _filled_in(f"{named['name']}.{named.get('ext', 'jar')}", variables)
            return None if "$" in name else [Library(name, None)]
        if "name" in named:
            notation = f'"{named["group"]}:{named["name"]}:{named.get("version", "")}"'
        found: list[Library] = []
        for double, single, name in _ARGUMENT.findall(_JOINED.sub(r"$\2\1", notation)):
            alias = accessor(re.sub(r"(?:\.get|\.asProvider)+$", "", name))
            if alias in self._catalog:
                found += self._catalog[alias]
            elif library := library_at(_filled_in(double or single or f"${name}", variables)):
                found.append(library)
            else:
                return None
        return found or None


def _filled_in(text: str, variables: dict[str, str]) -> str:
    """A variable is known by the last word of its path. It may hold others, as a library holds its version."""

    def value(placeholder: re.Match[str]) -> str:
        words = re.findall(r"\w+", placeholder[1] or placeholder[2] or "")
        return variables.get(words[-1], "$?")[:200] if words else "$?"

    return _PLACEHOLDER.sub(value, _PLACEHOLDER.sub(value, text[:400]))
