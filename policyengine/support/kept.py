"""Keeps what built-in files parse to in the user's cache folder, since parsing them would be much of a `check`."""

import json
from collections.abc import Callable
from contextlib import suppress
from importlib.util import source_hash
from typing import TypeVar, cast

from platformdirs import user_cache_path

from policyengine.support.writing import write_atomically

Parsed = TypeVar("Parsed")


def kept(name: str, source: bytes, parse: Callable[[], Parsed]) -> Parsed:
    """What `parse` gives, which must depend on nothing but `source`, and come back from JSON unchanged."""
    key = source_hash(source)
    path = user_cache_path("policyengine") / f"{name}-{key.hex()}.trees"

    def checksum(written: str) -> str:
        """Damage that is still JSON, or another file's trees, would drop rules without a word."""
        return source_hash(key + written.encode()).hex()

    with suppress(OSError, ValueError):
        expected, written = path.read_text("utf-8").splitlines()
        if checksum(written) == expected:
            return cast(Parsed, json.loads(written))
    parsed = parse()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        written = json.dumps(parsed)
        write_atomically(path, f"{checksum(written)}\n{written}")
    return parsed
