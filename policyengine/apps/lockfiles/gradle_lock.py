"""Gradle's lockfiles, and the lists that dependency-guard keeps."""

import posixpath
import re

from policyengine.apps.dependency import ONLY_TESTS, Dependency, Listing, not_understood
from policyengine.apps.lockfiles.gradle_catalog import library_at
from policyengine.apps.lockfiles.gradle_variants import Variants
from policyengine.apps.lockfiles.texts import refuse_if_empty
from policyengine.apps.project import document_of
from policyengine.inputs.items import Item

_RUNTIME = re.compile(r"\w*[rR]untimeClasspath")


def read_lock(file: Item, listing: Listing, variants: Variants) -> None:
    """`gradle.lockfile` gives the configurations on each line. A list for one configuration is named after it."""
    own_configuration = posixpath.basename(file.source).partition(".")[0]
    content = document_of(file).text
    if file.source.endswith(".lockfile"):
        refuse_if_empty(file, content)
    # A lock without its scripts still shows the flavours, by their release builds.
    variants = variants.with_flavours(re.findall(r"\b(\w+)Release(?:Runtime|Compile)Classpath", content))
    verdicts: dict[str, bool] = {}
    for number, line in enumerate(map(str.strip, content.split("\n")), 1):
        coordinates, _, configurations = line.partition("=")
        if not line or line.startswith(("#", ":", "empty=")):
            continue
        if not (library := library_at(coordinates)):
            expected = "a line like `group:name:1.2.3=releaseRuntimeClasspath`"
            raise not_understood(file, number, expected, "run Gradle with --write-locks")
        if configurations not in verdicts:
            names = (configurations or own_configuration).split(",")
            verdicts[configurations] = any(_ships(name, variants) for name in names)
        dependency = Dependency(library.name, library.version, "maven", file, number)
        listing.add(dependency, None if verdicts[configurations] else ONLY_TESTS)


def _ships(configuration: str, variants: Variants) -> bool:
    is_run = _RUNTIME.fullmatch(configuration) and not variants.is_a_suite(configuration)
    return bool(is_run) and variants.ships(configuration)
