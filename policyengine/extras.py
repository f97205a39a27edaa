"""Says what to install when a feature needs a library that a plain install leaves out."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from policyengine.model.diagnostics import InputError, error

Extra = Literal["learn", "lists", "lsp", "parquet", "proxy", "spark", "survey"]

_DISTRIBUTION = "privacy-policyengine"


class MissingExtraError(InputError, ImportError):
    """A library of an extra is not installed. The hint is the command that installs it."""


@contextmanager
def needs_extra(extra: Extra, feature: str, source: str | None = None) -> Iterator[None]:
    """Goes around the imports of an extra's libraries. `source` is the file that called for them, if one did."""
    try:
        yield
    except ModuleNotFoundError as failure:
        library = str(failure.name).partition(".")[0]
        message = f"{feature} needs {library}, which comes with the `{extra}` extra"
        raise MissingExtraError(error("missing-extra", message, _how_to_install(extra)).at(source)) from None


def _how_to_install(extra: Extra) -> str:
    """The project is not on PyPI, so this names the place that it was installed from, which installers record."""
    from importlib.metadata import distributions
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    for installed in distributions(name=_DISTRIBUTION):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        url = origin.get("url", "")
        if vcs := origin.get("vcs_info"):
            url = url.replace("file:///", "file://localhost/")  # The pip of Python 3.11 refuses one with no host.
            arguments = [f"{_DISTRIBUTION}[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"]
        elif url.startswith(("https:", "http:")):
            arguments = [f"{_DISTRIBUTION}[{extra}] @ {url}"]
        elif url and (path := Path(url2pathname(urlsplit(url).path))).exists():
            arguments = [f"{path}[{extra}]"]
            if origin.get("dir_info", {}).get("editable"):
                arguments.insert(0, "--editable")
        else:
            continue
        installer = [sys.executable, "-m", "pip", "install"]
        if (installed.read_text("INSTALLER") or "").strip() == "uv":  # whose environments have no pip
            installer = ["uv", "pip", "install", "--python", sys.executable]
        return f"run: {shlex.join([*installer, *arguments])}"
    return f"in a clone of the project, run: pip install '.[{extra}]'"
