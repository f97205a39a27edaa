import json
import subprocess
import sys
from collections import Counter

import pytest

from policyengine.model.knowledge import RULES

KEYS = {
    "source",
    "name",
    "verdict",
    "decided_by",
    "rule",
    "units",
    "actions",
    "critical",
    "cost",
    "utility",
    "decline",
    "withhold",
    "diagnostics",
}


@pytest.mark.parametrize(
    ("files", "status"),
    [
        (["p3p/bookshop.xml"], 0),
        (["p3p/bookshop.xml", "thermostat.yaml"], 3),
        (["thermostat.yaml", "p3p/sweepstake.xml"], 1),
        (["missing.xml", "p3p/sweepstake.xml", "p3p/bookshop.xml"], 2),
    ],
)
def test_each_input_gets_its_result_and_the_worst_gives_the_status(run, examples, home, files, status):
    result = run("check", *(examples / file for file in files), "--format", "json")
    assert (result.exit_code, len(result.objects)) == (status, len(files))
    assert all(found.keys() >= KEYS for found in result.objects)
    assert all(found["verdict"] != "accept" for found in result.objects if found["decided_by"] == "error")
    assert run("check", *(examples / file for file in files)).exit_code == status
    assert not home.exists()


def test_the_explanation_of_a_rule(run, examples):
    result = run(
        "check", "-", "--rules", examples / "appel/careful.xml", input=(examples / "p3p/sweepstake.xml").read_bytes()
    )
    text = " ".join(result.stdout.split())
    for part in (
        "BLOCK sweepstake",
        "careful.xml:5",
        "statement at line 13: name and phone number",
        "Salespeople ring you",
        "It would be accepted without",
    ):
        assert part in text


def test_names_from_a_file_cannot_drive_the_terminal(run, write):
    file = write("a.yaml", 'name: "\\e[2J\\u202e"\nstatements: [{data: ["\\e]0;x"]}]')
    for arguments in ([file], [file, file]):
        output = run("check", *arguments).output
        assert "\x1b" not in output
        assert "\u202e" not in output


def test_validate(run, examples, write):
    assert (
        run(
            "validate",
            examples / "p3p/bookshop.xml",
            examples / "appel/careful.xml",
            examples / "paper/section-5.actions",
        ).exit_code
        == 0
    )
    warned = write("w.yaml", "statements: [{data: [emial]}]")
    assert (run("validate", warned).exit_code, run("validate", "--strict", warned).exit_code) == (0, 1)
    assert run("validate", examples / "p3p/headers.txt").exit_code == 1
    result = run("validate", write("bad.rules", "\nblock if polcy"))
    assert result.exit_code == 2
    assert "bad.rules:2:10" in result.stdout


def test_clingo_decides_from_the_printed_facts(run, examples, write):
    policy = (examples / "p3p/sweepstake.xml").read_text().replace("We tell", 'x"). first(9). \\ %')
    rules = write(
        "r.rules", 'accept if url is "https://a.*/*"\nblock if enables telemarketing and has POLICY with name "sweep*"'
    )
    files = [
        write("policy.lp", run("facts", write("p.xml", policy), "--url", "b.example").stdout),
        write("rules.lp", run("facts", rules).stdout),
    ]
    programs = [RULES / "asp/core.lp", RULES / "asp/tests.lp"]
    solved = subprocess.run(
        [sys.executable, "-m", "clingo", "-V0", "--enable-python", *programs, *files], capture_output=True, text=True
    )
    assert solved.stdout.split() == ["first(2)", "SATISFIABLE"]


def test_the_corpus_is_decided_and_told_apart(run, corpus):
    files = sorted((corpus / "p3p").iterdir())
    decisions = run("check", *files, "--format", "json").objects
    assert {decision["source"] for decision in decisions} == set(map(str, files))
    [unreadable] = [decision for decision in decisions if decision["decided_by"] == "error"]
    assert unreadable["diagnostics"][0]["line"] == 96
    verdicts = Counter(decision["verdict"] for decision in decisions)
    assert min(verdicts["accept"], verdicts["block"]) >= len(decisions) / 10


def test_every_header_of_the_corpus_is_decided(run, corpus):
    headers = (corpus / "p3p-headers/headers.txt").read_text().splitlines()
    decisions = run("check", corpus / "p3p-headers/headers.txt", "--format", "json").objects
    assert len(decisions) == len(headers)
    prose = [decision for header, decision in zip(headers, decisions, strict=True) if "p3p policy" in header.lower()]
    assert prose
    assert {decision["verdict"] for decision in prose} == {"limit"}


def test_a_crawl_on_standard_input_is_a_crawl(run):
    header = {"declaration": 'CP="NOI ADM OUR STP NAV"'}
    sale = {"statements": [{"data": ["medical"], "purposes": ["advertising"], "recipients": ["data_brokers"]}]}
    result = run("check", "-", "--format", "json", input=f"{json.dumps(header)}\n{json.dumps(sale)}\n")
    assert [row["verdict"] for row in result.objects] == ["accept", "block"]


@pytest.mark.parametrize("output", ["text", "csv", "html"])
def test_a_disclosures_verdict_is_not_taken_for_one_on_its_vendor(run, examples, output):
    file = examples / "tcf/profilo-storage.json"
    for files in ([file], [file, examples / "p3p/bookshop.xml"]):
        assert "verdict only on what it stores on your device" in run("check", *files, "--format", output).stdout


def test_a_tracker_list_is_pointed_to_sources_add(run, examples):
    assert "`policyengine sources add`" in " ".join(run("check", examples / "lists/filters.txt").stdout.split())
    assert "sources add" not in run("check", examples / "trail").stdout
