"""From a path to a lazy stream of items, in a fixed order."""

import os
from collections.abc import Iterator
from pathlib import Path

from policyengine.inputs.items import Item
from policyengine.inputs.names import is_archive, is_clutter, is_crawl
from policyengine.model.diagnostics import error


def items_at(path: str) -> Iterator[Item]:
    """A file itself, or every file in a folder or archive, or every record of a crawl."""
    for item in _files_under(path) if Path(path).is_dir() else [Item(path, path)]:
        yield from opened(item)


def opened(item: Item) -> Iterator[Item]:
    """The members of an archive, the records of a crawl, or else the item itself."""
    if is_archive(item.source) and not item.faults:
        from policyengine.inputs.archives import members

        yield from members(item)
    elif not item.faults and (is_crawl(item.source) or item.is_json_lines()):
        from policyengine.inputs.crawls import records

        yield from records(item)
    else:
        yield item


def _files_under(root: str) -> Iterator[Item]:
    covered = [Path(root).resolve()]
    pending = [(root, "")]
    while pending:
        folder, within = pending.pop()
        try:
            files, folders = _listing(folder, covered)
        except OSError as failure:
            fault = error("unreadable", f"cannot list the folder: {failure.strerror}", "check its permissions")
            yield Item(folder, folder).failed(fault)
            continue
        prefix = "" if folder == "." else folder.rstrip(os.sep) + os.sep
        for name in files:
            path = prefix + name
            yield Item(path, path, within=within + name)
        pending += [(prefix + name, f"{within}{name}/") for name in reversed(folders)]


def _is_lost_declaration(link: str) -> bool:
    return not Path(link).exists() and Item(link).has_declaration_name()


def _listing(folder: str, covered: list[Path]) -> tuple[list[str], list[str]]:
    """Package managers link to SDKs elsewhere, so a link is followed, unless it would lead to the same files again."""
    files: list[str] = []
    folders: list[str] = []
    links: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_clutter(entry.name):
                continue
            kind = Path(entry.path) if entry.is_symlink() else entry
            if kind.is_dir():
                (links if entry.is_symlink() else folders).append(entry.name)
            elif kind.is_file() or _is_lost_declaration(entry.path):
                files.append(entry.name)
    for name in sorted(links):
        target = Path(folder, name).resolve()
        if not covered[0].is_relative_to(target) and not any(map(target.is_relative_to, covered)):
            covered.append(target)
            folders.append(name)
    return sorted(files), sorted(folders)
