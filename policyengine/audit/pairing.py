"""Which declaration of the old side each one of the new side is a version of."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from policyengine.audit.versions import Version
from policyengine.formats.apple.sdk_names import sdk_home

_LINE = re.compile(r"line \d+")

_RECORD = re.compile(r":\d+(?: (?P<name>.*))?$")

Pair = tuple[Version | None, Version | None]


def pairs(old: Sequence[Version], new: Sequence[Version]) -> Iterator[Pair]:
    """None stands for the side that lacks it. What has only moved to another line is left out."""
    old, new = _from_the_same_root(old, new)
    old, new = _without_moved_lines(old, new)
    return _with_lost_targets(list(_by_place(old, new)))


def _from_the_same_root(old: Sequence[Version], new: Sequence[Version]) -> tuple[Sequence[Version], Sequence[Version]]:
    """A release's archive has a folder around its files, and its name changes with the version."""

    def readings(versions: Sequence[Version]) -> Iterator[Sequence[Version]]:
        yield versions
        places = [(version.within or "").partition("/") for version in versions]
        if len({folder for folder, _, _ in places}) == 1 and all(rest for _, _, rest in places):
            yield [version._replace(within=rest) for version, (_, _, rest) in zip(versions, places, strict=True)]

    def shared_places(sides: tuple[Sequence[Version], Sequence[Version]]) -> int:
        return len(set.intersection(*({version.within for version in side} for side in sides)))

    return max(product(readings(old), readings(new)), key=shared_places)


def _without_moved_lines(old: Sequence[Version], new: Sequence[Version]) -> tuple[list[Version], list[Version]]:
    """A header or a crawl's record has not changed if the same is on another line."""

    def key(version: Version) -> tuple[object, ...] | None:
        record = _RECORD.search(version.source or "")
        if not record and not _LINE.fullmatch(version.in_file or ""):
            return None
        return version.within, version.url, record and record["name"], version.footprint, version.cautions

    def without(versions: Sequence[Version], others: Sequence[Version]) -> Iterator[Version]:
        unmatched = Counter(filter(None, map(key, others)))
        for version in versions:
            if (found := key(version)) and unmatched[found]:
                unmatched[found] -= 1
            else:
                yield version

    return list(without(old, new)), list(without(new, old))


def _by_place(old: Sequence[Version], new: Sequence[Version]) -> Iterator[Pair]:
    """By place, or else by identity, since an SDK moves when its version is in its path."""
    is_lone = len(old) == len(new) == 1 and not old[0].is_host and not new[0].is_host
    if is_lone and None in (old[0].within, new[0].within) and old[0].vendor == new[0].vendor:
        yield old[0], new[0]
        return
    by_place: dict[object, list[int]] = defaultdict(list)
    for number, version in reversed(list(enumerate(old))):
        by_place[version.in_file, version.within].append(number)
    by_home = {_home(version): number for number, version in enumerate(old) if version.identity}
    # An SDK that is still there has not moved, so a namesake elsewhere is another SDK.
    staying = set(map(_home, new))
    moved = {home[0]: number for home, number in by_home.items() if home not in staying}
    paired = set()
    for version in new:
        here = by_place[version.in_file, version.within]
        match = here.pop() if here else by_home.get(_home(version))
        if match is None:
            match = moved.pop(version.identity, None)
        paired.add(match)
        yield None if match is None else old[match], version
    yield from ((version, None) for number, version in enumerate(old) if number not in paired)


def _home(version: Version) -> tuple[str, str]:
    return version.identity, sdk_home(version.within or "")


def _with_lost_targets(pairs: list[Pair]) -> Iterator[Pair]:
    """A Swift package's manifests are called `package/Target`, and the package without them is not."""
    bare = {after.name: after for before, after in pairs if after and not before and after.origin != "declared"}
    taken = set()
    for before, after in pairs:
        if before and not after and (package := before.name.rpartition("/")[0]) in bare:
            taken.add(package)
            yield before, bare[package]
        elif before or (after and after.name not in bare):
            yield before, after
    yield from ((None, after) for before, after in pairs if after and not before and after.name in bare.keys() - taken)
