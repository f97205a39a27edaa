"""What a declaration is called in an audit, and picking declarations by that."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePath

from policyengine.model.diagnostics import Diagnostic, error, quote
from policyengine.model.policy import Policy

CAPTURE = "har"
"""The format of a policy that stands for a host in a capture, and has its name."""

_LONG_NUMBER = re.compile(r"[0-9]{5}|(?<![a-z0-9])(?=[a-f]*[0-9])[0-9a-f]{8,}(?![a-z0-9])")
_LETTER_MEETS_DIGIT = re.compile(r"(?=[a-z][0-9]|[0-9][a-z])")


def label(policy: Policy) -> str | None:
    """The SDK, the vendor or the host, where the format tells."""
    if policy.format == CAPTURE:
        return policy.name
    if policy.vendor:
        return f"{policy.name} ({policy.vendor.id})"
    return policy.sdk


def identity(policy: Policy) -> str:
    """What stays the same from one version of a declaration to the next."""
    if policy.format == CAPTURE:
        return f"host {host_family(policy.name or '')}"
    if policy.vendor:
        return f"vendor {policy.vendor.id}"
    if policy.sdk:
        return policy.sdk
    path = PurePath(os.path.normpath(policy.source or "")).as_posix()
    return f"{path} ({policy.name})" if policy.name else path


def _looks_generated(label: str) -> bool:
    """Like `8675309` or `a1b2`, and unlike `s3`, `cdn12` or `web2print`."""
    is_jumbled = any(len(_LETTER_MEETS_DIGIT.findall(word)) > 2 for word in label.split("-"))
    return is_jumbled or bool(_LONG_NUMBER.search(label))


def host_family(host: str, changes: Callable[[str], bool] = _looks_generated) -> str:
    """With `*` for each label below the registrable domain that changes from one visit to the next."""
    from policyengine.profile.services import service_of

    site = service_of(host)
    labels = host.removesuffix(site).split(".")
    return ".".join("*" if changes(each) else each for each in labels) + site


class Selection:
    """Ids, names, the first words of names, or patterns with `*`. Each may be several, joined by commas."""

    def __init__(self, selectors: Iterable[str] = ()) -> None:
        self._parts = {_folded(whole): [*filter(None, map(_folded, whole.split(",")))] for whole in selectors}

    def __bool__(self) -> bool:
        return bool(self._parts)

    def matching(self, policy: Policy) -> set[str]:
        """The selectors that pick a policy. A name may hold a comma, so the whole is tried as well."""
        name, number = _folded(policy.name or ""), str(policy.vendor and policy.vendor.id)
        selectors = (selector for whole, parts in self._parts.items() for selector in (whole, *parts))
        return {it for it in selectors if (it == number if it.isdecimal() else _names(it, name))}

    def unmatched(self, matched: Collection[str], deleted: Iterable[Policy] = ()) -> Iterator[Diagnostic]:
        gone = {selector: policy for policy in deleted for selector in self.matching(policy)}
        for whole, parts in self._parts.items():
            if whole in matched:
                continue
            for part in parts or [whole]:
                if part in matched:
                    continue
                if vendor := gone.get(whole) or gone.get(part):
                    message = f"the list marks {label(vendor)} as deleted, so it is not judged"
                    yield error("no-match", message, "leave it out, or check an earlier list").at("--only")
                else:
                    hint = "give a vendor's id, or a name as the table shows it"
                    yield error("no-match", f"no vendor or SDK is called {quote(part)}", hint).at("--only")


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _names(selector: str, name: str) -> bool:
    if "*" in selector:
        return fnmatchcase(name, selector)
    if not selector:
        return False
    return name == selector or name.startswith((f"{selector} ", f"{selector},", f"{selector}/"))
