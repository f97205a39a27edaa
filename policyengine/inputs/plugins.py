"""Finds the reader for a document, among ours and those that other packages register."""

from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from typing import Generic, Protocol, TypeVar, cast

from policyengine.inputs.document import Document
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.model.knowledge import RULES, built_in_toml

_PROJECT = RULES.parent / "pyproject.toml"
_imported = cache(import_module)


class Recogniser(Protocol):
    """What every kind of reader has."""

    def recognises(self, document: Document) -> bool: ...


Plugin = TypeVar("Plugin", bound=Recogniser)


class Plugins(Generic[Plugin]):
    """One group of entry points.

    Scanning the installed packages costs a quarter of a `check`, so ours come straight from `pyproject.toml`, which
    ships in the package. They are imported and asked in its order, and the scan waits for a document that none knows.
    """

    def __init__(self, group: str, noun: str) -> None:
        self._group = group
        self._noun = noun

    @cached_property
    def _built_in(self) -> dict[str, str]:
        _, _, entries = _PROJECT.read_text("utf-8").partition(f'[project.entry-points."{self._group}"]')
        return built_in_toml(entries.partition("\n[")[0])

    @cached_property
    def _third_party(self) -> dict[str, Plugin]:
        from importlib.metadata import entry_points

        plugins = {}
        for point in entry_points(group=self._group):
            if not point.module.startswith("policyengine.") and point.name not in self._built_in:
                try:
                    plugins[point.name] = point.load()
                except Exception as failure:
                    message = f"the plugin {quote(point.name)} does not load: {failure}"
                    raise InputError(error("plugin", message, "mend or uninstall its package")) from failure
        return plugins

    def names(self) -> Iterator[str]:
        yield from self._built_in
        yield from self._third_party

    def named(self, name: str) -> Plugin:
        if name in self._built_in:
            return cast(Plugin, _imported(self._built_in[name]))
        if name not in self._third_party:
            hint = suggest(name, list(self.names()))
            raise InputError(error("unknown-format", f"no format is called {quote(name)}", hint))
        return self._third_party[name]

    def is_on_request(self, name: str) -> bool:
        return getattr(self.named(name), "ON_REQUEST", False)

    def format_of(self, document: Document, failures: list[InputError] | None = None) -> str | None:
        """The name of the first plugin that knows the document. `failures` gains the errors of those that could not."""
        if document.head.startswith("```") and document.head.rstrip().endswith("```"):
            # Pasted with its Markdown fence, it is a broken file of its format, and the reader will say so.
            document = Document(document.head.partition("\n")[2].rstrip().rstrip("`").encode(), document.source)
        last_resort = None
        for name in self.names():
            try:
                if self.named(name).recognises(document):
                    if not self.is_on_request(name):
                        return name
                    # Our last takes almost any text, so our earlier ones, and other packages', know better.
                    if last_resort is None or name not in self._built_in:
                        last_resort = name
            except InputError as failure:
                if failures is not None:
                    failures.append(failure)
        return last_resort

    def required_format(self, document: Document) -> str:
        """As `format_of`, but raises the likeliest reason why no plugin knows the document."""
        failures: list[InputError] = []
        if name := self.format_of(document, failures):
            return name
        if failures:
            raise failures[0]
        document.check_syntax()
        message = f"this is not {self._noun} in any known format" if document.head else "the file is empty"
        raise document.failure(error("unrecognised", message, "the formats are: " + ", ".join(self.names())), 1)

    def recognising(self, document: Document) -> Plugin:
        return self.named(self.required_format(document))
