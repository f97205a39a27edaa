"""Fuzzes one of our parsers for a while: `pip install atheris`, then `python -m tests.fuzz TARGET SECONDS`.

A parser may refuse its input with `InputError`. Anything else is a finding, and belongs in a test.
"""

import json
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

ROOT = Path(__file__).parent.parent


@cache
def default_engine():
    from policyengine import Engine

    return Engine.load()


def declaration(document):
    from policyengine import read

    for policy in read(document.data)[:3]:
        decision = default_engine().decide(policy)
        assert policy.understood or decision.verdict != "accept"
        json.dumps([decision.actions, decision.decline, decision.diagnostics], allow_nan=False)


def prose(document):
    from policyengine import Document, InputError, read
    from policyengine.formats.native import writer
    from policyengine.inputs.readers import READERS

    for suffix in (".md", ".html", ".txt"):
        try:
            [policy] = READERS.named("prose").read(Document(document.data, f"policy{suffix}"))
        except InputError:
            continue
        decision = default_engine().decide(policy)
        assert decision.verdict != "accept"
        assert all(statement.quotes for statement in policy.statements)
        str(decision.explanation)
        draft = writer.as_yaml(writer.as_fields(policy))
        try:
            [again] = read(draft.encode()) if policy.statements else [policy]
        except InputError as failure:
            raise AssertionError(f"what was written does not read back:\n{draft}") from failure
        assert default_engine().decide(again).verdict == decision.verdict, draft


def rules(document):
    from policyengine.authoring.formatting import formatted
    from policyengine.inputs.document import Document
    from policyengine.preferences import Names, read_rules
    from policyengine.preferences.appel import writer as appel_writer
    from policyengine.preferences.matching.matcher import Matcher
    from policyengine.preferences.text import writer as text_writer

    catalogue = default_engine().catalogue
    names = Names(catalogue.vocabulary, catalogue.actions)
    ruleset = read_rules(document, names)
    meaning = Matcher(ruleset, catalogue.vocabulary, catalogue.inferences).conditions
    for text in [text_writer.write(ruleset), appel_writer.write(ruleset)] + (
        [] if document.is_xml else [formatted(document)]
    ):
        try:
            again = read_rules(Document(text.encode()), names)
        except ValueError as failure:
            raise AssertionError(f"what was written does not read back:\n{text}") from failure
        assert Matcher(again, catalogue.vocabulary, catalogue.inferences).conditions == meaning, text


def actions(document):
    from policyengine.consequences.catalogue import Catalogue
    from policyengine.consequences.derivation import Derivation

    derivation = Derivation(Catalogue.read(document))
    derivation.satisfied(derivation.inputs.everything)


def network(document):
    from policyengine.utility import xmlbif

    xmlbif.read(document)


def table(document):
    from policyengine.inputs.tables import read_table

    if found := read_table(document, lambda names: len(names) > 1 and all(names)):
        for row in found.rows:
            with suppress(ValueError):
                row.number(found.columns[0])


PROJECT_FILES = (
    *("Podfile", "Podfile.lock", "Package.resolved", "Package.swift", "A.xcodeproj/project.pbxproj"),
    *("Cartfile.resolved", "pubspec.lock", "package.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml"),
    *("build.gradle", "gradle.lockfile", "gradle/libs.versions.toml", "bom.json"),
)


def take_inventory_of(files):
    from policyengine.apps.inventory import Inventory
    from policyengine.apps.project import Project
    from policyengine.apps.sdk_table import SdkTable
    from policyengine.inputs.items import Item

    files_of_app = Project("app")
    for name, data in files.items():
        assert files_of_app.add(Item(name, data=data, within=name))
    inventory = Inventory(files_of_app, SdkTable.load())
    assert all(fault.source in files for _, fault in inventory.faults)
    json.dumps([sdk.to_dict() for sdk in inventory.sdks])


def project(document):
    take_inventory_of(dict.fromkeys(PROJECT_FILES, document.data))


def capture(document):
    from policyengine.captures import CaptureJudge
    from policyengine.inputs.items import Item

    for host in CaptureJudge(default_engine())(Item("a.har", data=document.data)).findings:
        assert host.traffic.requests[host.outcome]
        assert not any("@" in cookie.name.replace("*@*", "") for cookie in host.traffic.cookies)
        json.dumps([host.explanation.to_dict(), host.traffic.to_dict(), host.traffic.sections()], allow_nan=False)


def tracker_list(document):
    from policyengine.gateway.list_store import opened
    from policyengine.gateway.lists import Lists

    _, found = opened(document.data, "list")
    assert list(found.policies())
    list(Lists([found]).named_hosts())


def label(document):
    from policyengine.apps.labels.reading import read_label
    from policyengine.inputs.items import Item

    read_label(Item("label", data=document.data))


def crawl(document):
    from policyengine import InputError
    from policyengine.inputs.folders import opened
    from policyengine.inputs.items import Item

    for item in opened(Item("a.jsonl", data=document.data)):
        with suppress(InputError):
            item.read()


def settings(document):
    from policyengine import InputError
    from policyengine.apps.sdk_table import SdkTable
    from policyengine.audit.baseline import Baseline
    from policyengine.model.vocabulary import VOCABULARY

    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(document.data)
        with suppress(InputError):
            SdkTable.load(file.name)
        Baseline.load(file.name, VOCABULARY)


TARGETS = {
    tracker_list: ["examples/lists/*"],
    label: ["examples/stores/*", "examples/app/Pods/AdBeacon/*"],
    crawl: ["examples/stores/*.json"],
    settings: [f"tests/stored/{kind}-*.yaml" for kind in ("baseline", "hosts", "waivers", "sdk-table")],
    capture: ["examples/captures/*"],
    project: ["examples/trail/ios/Podfile*", "examples/trail/android/**/*.kts", "examples/trail/fastlane/*"],
    declaration: [
        "examples/p3p/*",
        "examples/*.yaml",
        "examples/app/**/*.xcprivacy",
        "examples/tcf/*",
        "examples/stores/*",
    ],
    prose: ["examples/prose/*"],
    rules: ["rules/presets/*.rules", "examples/appel/*", "examples/rules/*.rules"],
    actions: ["examples/paper/*.actions", "examples/rules/*.actions"],
    network: ["examples/paper/*.xmlbif"],
    table: ["examples/survey/flows.csv", "examples/survey/answers.csv"],
}


def attempt(target, data):
    from policyengine import Document, InputError

    try:
        target(Document(data))
    except InputError as failure:
        assert failure.diagnostics
        str(failure)


def mutated(data, largest, seed):
    """Random bytes seldom get past the syntax, so most changes move whole words and tags about."""
    import atheris

    random = Random(seed)
    words = re.findall(rb'<\w[^<>]*/>|<(?:\w+)>[^<>]*</\w+>|"[^"\n]*"|[\w-]+|.', data, re.DOTALL)
    if not words or random.random() < 0.3:
        return atheris.Mutate(data, largest)
    for _ in range(random.randint(1, 3)):
        here, there = random.randrange(len(words)), random.randrange(len(words))
        words[here : here + random.choice([0, 1, 1, 1, 3])] = words[there : there + random.choice([1, 1, 1, 3, 9])]
    return b"".join(words)[:largest]


def main(name, seconds):
    import atheris

    target = globals()[name]
    with tempfile.TemporaryDirectory() as seeds, atheris.instrument_imports(include=["policyengine"]):
        for number, file in enumerate(file for pattern in TARGETS[target] for file in ROOT.glob(pattern)):
            shutil.copy(file, f"{seeds}/{number}")
        options = [
            f"-max_total_time={seconds}",
            "-max_len=3000",
            "-timeout=5",
            f"-artifact_prefix={tempfile.gettempdir()}/",
        ]
        atheris.Setup([sys.argv[0], seeds, *options], lambda data: attempt(target, data), custom_mutator=mutated)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
