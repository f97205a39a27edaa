"""A Data safety form that answers one question in two ways."""

import pytest

from tests.apps.test_labels import EXPORT
from tests.apps.test_unseen import said

USAGE = "PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:"
DELETION = "PSL_SUPPORT_DATA_DELETION_BY_USER,DATA_DELETION_"
ACCOUNTS = "PSL_SUPPORTED_ACCOUNT_CREATION_METHODS,PSL_ACM_"
CONTROL = f"{USAGE}DATA_USAGE_USER_CONTROL,PSL_DATA_USAGE_USER_CONTROL_"
ENCRYPTED = "PSL_DATA_COLLECTION_ENCRYPTED_IN_TRANSIT,"


@pytest.fixture
def with_rows(project):
    def with_rows(*rows):
        return project({"form.csv": EXPORT + "".join(f"{row},,\n" for row in rows), "build.gradle": ""})

    return with_rows


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        (f"{DELETION}NO,true", f"{DELETION}YES,true"),
        (f"{DELETION}NO,true", f"{DELETION}NO_AUTO_DELETED,TRUE"),
        (f"{DELETION}YES,true", f"{DELETION}NO_AUTO_DELETED,true"),
        (f"{ACCOUNTS}OAUTH,true", f"{ACCOUNTS}NONE,true"),
        (f"{CONTROL}REQUIRED,true", f"{CONTROL}OPTIONAL,true"),
        (f"{ENCRYPTED},false", f"{ENCRYPTED},true"),
        (f"{USAGE}PSL_DATA_USAGE_EPHEMERAL,,false", f"{USAGE}PSL_DATA_USAGE_EPHEMERAL,,true"),
        (f"{ACCOUNTS}OAUTH,true", f"{ACCOUNTS}OAUTH,false"),
        ("PSL_DATA_DELETION_URL,,https://trail.example/Delete", "PSL_DATA_DELETION_URL,,https://old.example"),
    ],
)
def test_it_fails_until_a_draft_takes_the_side_that_admits_more(with_rows, run, kept, dropped, is_reversed):
    folder = with_rows(dropped, kept) if is_reversed else with_rows(kept, dropped)
    result = run("label", "check", folder, "--format", "json")
    assert result.exit_code == 1
    assert {line["type"] for line in result.objects} == {"CONTRADICTION"}
    drafted = run("label", "draft", folder, "--store", "play", "-o", folder / "form.csv")
    assert "the draft drops" in said(drafted)
    text = (folder / "form.csv").read_text().lower()
    assert kept.lower() in text
    assert dropped.lower() not in text
    assert run("label", "check", folder).exit_code == 0


def test_answers_that_go_together_pass(with_rows, run):
    rows = [f"{ACCOUNTS}OAUTH,true", f"{ACCOUNTS}OTHER,true", f"{CONTROL}OPTIONAL,true", f"{DELETION}NO,false"]
    assert run("label", "check", with_rows(*rows, f"{DELETION}YES,true")).exit_code == 0


def test_an_answer_on_the_command_line_replaces_what_it_rules_out(with_rows, run):
    folder = with_rows(f"{DELETION}NO,true", f"{ACCOUNTS}OAUTH,true", f"{ACCOUNTS}OTHER,true")
    command = ("label", "draft", folder, "--store", "play", "--answer", "DATA_DELETION_YES", "--answer")
    rows = run(*command, "PSL_ACM_NONE").stdout.splitlines()
    ticked = [row for row in rows if row.startswith("PSL_SUPPORT") and ",true," in row]
    assert [row.split(",")[1] for row in ticked] == ["DATA_DELETION_YES", "PSL_ACM_NONE"]
    refused = run(*command, "DATA_DELETION_NO")
    assert refused.exit_code == 2
    assert "rule each other out" in refused.stderr
