"""Where the knowledge that ships as data lives."""

from functools import cache
from pathlib import Path
from typing import Any

from policyengine.support.kept import kept

_PACKAGE = Path(__file__).parent.parent
# A wheel has these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent

RULES = _ROOT / "rules"
GRAMMARS = _ROOT / "grammars"
EXAMPLES = _ROOT / "examples"


@cache
def table(name: str) -> dict[str, Any]:
    """One of the TOML files under `rules/`, by its path without the suffix."""
    return built_in_toml((RULES / f"{name}.toml").read_text("utf-8"))


def built_in_toml(text: str) -> dict[str, Any]:
    def parse() -> dict[str, Any]:
        import tomllib

        return tomllib.loads(text)

    return kept("table", text.encode(), parse)


@cache
def program(name: str) -> str:
    """One of the answer-set programs under `rules/asp/`."""
    return (RULES / "asp" / f"{name}.lp").read_text("utf-8")
