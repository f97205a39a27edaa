"""`Cartfile.resolved`. What only `Cartfile.private` names is for development."""

import re
from collections.abc import Iterator

from policyengine.apps.dependency import ONLY_TESTS, Dependency, Listing, not_understood
from policyengine.apps.lockfiles.swiftpm import repository_at
from policyengine.apps.project import Project, document_of
from policyengine.inputs.items import Item

_LINE = re.compile(r'(github|git|binary)\s+"([^"]+)"\s*+(?:"([^"]*)"|([~=>]+\s*[\w.+-]+))?\s*(?:#.*)?')


def read(project: Project, listing: Listing) -> None:
    for folder in dict.fromkeys(folder for folder, _ in project.named("Cartfile.resolved", "Cartfile")):
        wanted, private = project.file(folder, "Cartfile"), project.file(folder, "Cartfile.private")
        file = project.file(folder, "Cartfile.resolved") or wanted
        assert file
        with listing.reading(file):
            for_tests = {it.name for it in _dependencies(private)} - {it.name for it in _dependencies(wanted)}
            resolved = {it.name: it for it in _dependencies(file)}
            # What was resolved may be older than the Cartfile.
            for dependency in [*resolved.values(), *(it for it in _dependencies(wanted) if it.name not in resolved)]:
                listing.add(dependency, ONLY_TESTS if dependency.name in for_tests else None)


def _dependencies(file: Item | None) -> Iterator[Dependency]:
    if file is None:
        return
    for number, line in enumerate(map(str.strip, document_of(file).text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise not_understood(file, number, 'a line like `github "owner/name" "1.2.3"`', "run `carthage update`")
        kind, address, pinned, wanted = found.groups()
        repository = repository_at(address)
        name = repository.rpartition("/")[2].removesuffix(".json")
        dependency = Dependency(name, pinned or wanted, "carthage", file, number)
        pins = (pinned,) if pinned and file.source.endswith(".resolved") else ()
        yield dependency._replace(repository=None if kind == "binary" else repository, pins=pins)
