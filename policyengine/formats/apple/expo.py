"""The privacy manifest that an Expo app keeps in `app.json`, under `expo.ios.privacyManifests`."""

from collections.abc import Iterator
from typing import Any

from policyengine.formats.apple import manifest
from policyengine.formats.reading import is_json_with
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import error
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement

_KEY = "privacyManifests"


def _config(document: Document) -> dict[str, Any]:
    """`expo config --json` prints it without the key `expo` around it."""
    config = document.json.get("expo", document.json) if isinstance(document.json, dict) else None
    return config if isinstance(config, dict) else {}


def manifest_in(document: Document) -> Any:
    ios = _config(document).get("ios")
    return ios.get(_KEY) if isinstance(ios, dict) else None


def recognises(document: Document) -> bool:
    return is_json_with(document, [_KEY], lambda _: manifest_in(document) is not None)


def read(document: Document) -> Iterator[Policy]:
    import plistlib

    line = document.text.count("\n", 0, max(document.text.find(f'"{_KEY}"'), 0)) + 1
    if not isinstance(root := manifest_in(document), dict):
        raise document.failure(
            error("bad-value", f"expo.ios.{_KEY} is not an object", "put the manifest's keys there"), line
        )
    try:
        # This is what Expo builds from it. The binary form has no lines that could be taken for the JSON's.
        built = plistlib.dumps(root, fmt=plistlib.FMT_BINARY, sort_keys=False)
    except (TypeError, ValueError, OverflowError, RecursionError):
        fault = error("bad-value", f"{_KEY} has a value that a property list cannot hold", "remove it")
        raise document.failure(fault, line) from None
    as_manifest = Document(built, document.source)
    as_manifest.file_name = document.file_name
    for policy in manifest.read(as_manifest):
        name = _config(document).get("name")
        yield policy.replace(
            statements=[Statement(statement.children, line) for statement in policy.statements],
            name=name if isinstance(name, str) else None,
            sdk=None,
            format="expo",
            diagnostics=[fault.at(document.source, line) for fault in policy.diagnostics],
        )
