"""Looking into YAML and JSON whose keys are the names of packages."""

from typing import TYPE_CHECKING, Any

from policyengine.apps.dependency import not_understood
from policyengine.apps.lockfiles.texts import Lines
from policyengine.apps.project import document_of
from policyengine.inputs.items import Item

if TYPE_CHECKING:
    from policyengine.inputs.records import Record

REGENERATE = "have the package manager write the file again"


def tree_of(file: Item) -> "Record":
    from policyengine.inputs.records import parse_records

    content = document_of(file).text
    if (conflict := content.find("\n<<<<<<< ")) >= 0:
        line = content.count("\n", 0, conflict) + 2
        raise not_understood(file, line, "no marks of a merge conflict", "resolve the conflict")
    return parse_records(content, file.source, exact_keys=True)


def mapping(record: "Record | None") -> dict[str, "Record"]:
    """Empty for what is absent."""
    if record is None or record.value is None:
        return {}
    if not isinstance(record.value, dict):
        raise record.failure("expected keys with values here", REGENERATE)
    return record.value


def sequence(record: "Record | None") -> list["Record"]:
    return [] if record is None or record.value is None else record.items()


def text(record: "Record | None") -> str | None:
    return record.value if record and isinstance(record.value, str) else None


def required(record: "Record", key: str) -> "Record":
    if key not in mapping(record):
        raise record.failure(f"{key!r} is missing", REGENERATE)
    return mapping(record)[key]


class JsonFile:
    """JSON that may run to megabytes, so that lines are looked for only when they are asked for."""

    def __init__(self, file: Item) -> None:
        self._file = file
        document = document_of(file)
        self.line_of = Lines(document.text).of_quoted
        self.root = self.mapping(document.json, None)

    def mapping(self, value: object, key: str | None) -> dict[str, Any]:
        """The value, which stands under `key` and must be an object if it is there."""
        if not isinstance(value, dict) and (value is not None or key is None):
            raise not_understood(self._file, self.line_of(key), "an object, in braces", REGENERATE)
        return value or {}

    def mappings(self, value: object, key: str) -> list[dict[str, Any]]:
        if not isinstance(value, list | None):
            raise not_understood(self._file, self.line_of(key), "a list, in brackets", REGENERATE)
        return [self.mapping(each, key) for each in value or ()]


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None
