"""`draft`, in our own format and as P3P."""

from pathlib import Path

import pytest
import yaml
from lxml import etree

from policyengine import read
from policyengine.audit.practices import footprint, growth
from policyengine.cli.inputs import declarations_in
from policyengine.model.vocabulary import LINKED, VOCABULARY

INPUTS = [
    "prose/larkspur.md",
    "prose/larkspur-new.md",
    "p3p/bookshop.xml",
    "p3p/sweepstake.xml",
    "thermostat.yaml",
    "app",
    "stores/data_safety.csv",
    "tcf/vendors-1.json",
]


def originals(path):
    return declarations_in(str(path), None)


def practices(policy):
    """Our format says as a datum of its own that data is tied to the user."""
    found = footprint(policy, "accept", VOCABULARY).practices
    return [each._replace(data=tuple(name for name in each.data if name != LINKED)) for each in found]


def categories(policy):
    names = [name for statement in policy.statements for term in statement.data for name in term.names]
    return {VOCABULARY.terms["data"][unit].get("category") for unit in VOCABULARY.expand("data", names)} - {None}


@pytest.mark.parametrize("name", INPUTS)
@pytest.mark.parametrize("output", ["text", "json"])
def test_a_draft_reads_back_with_the_same_practices_and_verdict(run, examples, engine, name, output):
    text = run("draft", examples / name, "--format", output).stdout
    copies = read(text.encode()) if output == "text" else [read(line.encode())[0] for line in text.splitlines()]
    for policy, copy in zip(originals(examples / name), copies, strict=True):
        assert not any(growth(practices(policy), practices(copy), VOCABULARY))
        assert not any(growth(practices(copy), practices(policy), VOCABULARY))
        assert (copy.origin, engine.decide(copy).verdict) == (policy.origin, engine.decide(policy).verdict)
        assert [remark.quote for remark in copy.remarks] == [remark.quote for remark in policy.remarks]


def test_each_statement_from_prose_has_recipients_and_quotes_from_the_text(run, examples):
    path = examples / "prose/larkspur.md"
    [drafted] = run("draft", path, "--format", "json").objects
    assert drafted["source"] == str(path)
    text = path.read_text().replace("[unsubscribe](https://larkspur.example/mail)", "unsubscribe")
    for statement in drafted["statements"]:
        assert statement["recipients"]
        assert statement["quotes"]
        assert all(quote in text for quote in statement["quotes"])


def test_only_a_reviewed_draft_is_accepted(run, write):
    text = run("draft", write("p.md", "# Privacy Policy\n\nWe do not collect any personal data.")).stdout
    results = [
        run("check", write("p.yaml", draft), "--format", "json").objects[0]
        for draft in (text, text.replace("\nreviewed: false", "\nreviewed: true"))
    ]
    assert [(found["origin"], found["verdict"]) for found in results] == [("prose", "limit"), ("declared", "accept")]


def test_a_draft_of_a_faulty_declaration_is_no_better_than_it(run, write):
    result = run("draft", write("p.xml", "<POLICY><TEST/><STATEMENT><NON-IDENTIFIABLE/></STATEMENT></POLICY>"))
    assert "test-policy" in result.stderr
    assert run("check", write("p.yaml", result.stdout)).exit_code == 3


def test_what_cannot_be_read_goes_to_standard_error_and_the_rest_is_written(run, write):
    policy = write("p.md", "# Privacy Policy\n\nWe collect your email address.\n\nWe collect your shoe size.")
    result = run("draft", write("empty.md", ""), policy)
    assert result.exit_code == 2
    assert "empty.md" in result.stderr
    assert "p.md:5: warning: cannot tell which data is meant in 'We collect your shoe size.'" in result.stderr
    assert yaml.safe_load(result.stdout)["statements"][0]["data"] == ["email"]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("terms: [a]", "expected names here"),
        ("terms: {mine: {covers: []}}", "covers"),
        ("remarks: [{kind: praise, quote: x}]", "'praise' is not allowed"),
        ("remarks: [{kind: opt-out, quote: x, link: 'javascript:go()'}]", "not a web or mail address"),
    ],
)
def test_a_slip_in_a_draft_is_named(run, write, part, message):
    result = run("check", write("p.yaml", f"statements: [{{data: [mine]}}]\n{part}"))
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("name", INPUTS)
def test_p3p_is_valid_and_keeps_every_category(run, write, examples, name):
    result = run("draft", examples / name, "--to", "p3p", "--name", "A <b> & Co", "--policy-url", "https://a.example/p")
    path = write("out.xml", result.stdout)
    assert run("validate", "--strict", path).exit_code == 0
    for element in etree.parse(path).getroot():
        assert element.get("discuri") == "https://a.example/p"
        assert (element.get("opturi") is not None) >= (b"opt-" in etree.tostring(element))
        assert [etree.QName(child).localname for child in element][:2] == ["ENTITY", "ACCESS"]
        assert element[0][0][0].text == "A <b> & Co"
    for policy, copy in zip(originals(examples / name), read(path), strict=True):
        assert categories(policy) <= categories(copy)


def test_p3p_says_what_it_had_to_assume(run, examples):
    faults = run("draft", examples / "prose/larkspur.md", "--to", "p3p").stderr
    assert all(part in faults for part in ("--policy-url", "--name", "no access", "read by machine"))


def test_a_capture_is_refused_with_what_to_do_instead(run, write):
    result = run("draft", write("site.har", '{"log": {"entries": []}}'))
    assert (result.exit_code, "`policyengine check` judges its hosts" in result.stderr) == (2, True)


def test_what_a_draft_cannot_hold_is_said(run, write, examples):
    form = (examples / "stores/data_safety.csv").read_text()
    unencrypted = form.replace("ENCRYPTED_IN_TRANSIT,,true", "ENCRYPTED_IN_TRANSIT,,false")
    assert "encrypted" not in run("draft", write("a.csv", form)).stderr
    assert "Not all of the data is encrypted in transit." in run("draft", write("b.csv", unencrypted)).stderr


def test_a_stored_draft_opens_whole():
    path = Path(__file__).parents[1] / "stored/draft-1.yaml"
    stored = yaml.safe_load(path.read_text())
    [policy] = read(path)
    assert policy.origin == "prose"
    assert [list(each.quotes) for each in policy.statements] == [each["quotes"] for each in stored["statements"]]
    assert [each.quote for each in policy.remarks] == [each["quote"] for each in stored["remarks"]]
    assert {each.kind for each in policy.remarks} == {"denial", "opt-out", "retention", "unclear"}


def test_the_draft_of_a_manifest_that_says_nothing_can_be_checked(run, write):
    silent = write("PrivacyInfo.xcprivacy", '<plist version="1.0"><dict></dict></plist>')
    assert run("check", write("draft.yaml", run("draft", silent).stdout)).exit_code == 3
