import csv
import io

import pytest
from openpyxl import Workbook

from policyengine import InputError, read
from tests.declarations import codes, tuples

HEADER = "Question ID (machine readable),Response ID (machine readable),Response value\n"
COLLECTS = "PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA,,"
EMAIL = "PSL_DATA_TYPES_PERSONAL,PSL_EMAIL,true\n"


@pytest.fixture
def form(examples):
    return (examples / "stores/data_safety.csv").read_text()


def workbook(text):
    book, stream = Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        book.active.append([{"true": True, "false": False}.get(cell, cell) for cell in row])
    book.save(stream)
    return stream.getvalue()


def test_collection_and_sharing_are_kept_apart(form):
    assert tuples(*read(form.encode())) == {
        ("email", "account_management", "ours", None, "always"),
        ("precise_location", "app_functionality", "ours", 0, "opt-out"),
        ("precise_location", "pseudo_advertising", "advertisers", None, "opt-out"),
        ("precise_location", "individual_advertising", "advertisers", None, "opt-out"),
        ("precise_location", "marketing_messages", "advertisers", None, "opt-out"),
        ("precise_location", "tracking", "advertisers", None, "opt-out"),
    }


def test_automatic_deletion_bounds_the_apps_own_copy(form):
    found = tuples(*read(form.replace("DATA_DELETION_NO,", "DATA_DELETION_NO_AUTO_DELETED,").encode()))
    assert {(data, recipient, days) for data, _, recipient, days, _ in found} == {
        ("email", "ours", 90),
        ("precise_location", "ours", 0),
        ("precise_location", "advertisers", None),
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";").replace("true", "TRUE").replace("\n", "\r\n;;;;\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("Email", "Adresse électronique").encode("cp1252"),
        lambda text: ("Our app\n\n" + text).encode(),
        workbook,
    ],
)
def test_a_spreadsheet_changes_nothing(run, write, form, save):
    data = save(form)
    assert tuples(*read(data)) == tuples(*read(form.encode()))
    assert run("check", write("app/form.xlsx" if save is workbook else "app/form.csv", data).parent).exit_code == 3


@pytest.mark.parametrize(
    ("rows", "verdict", "faults"),
    [
        (COLLECTS + "false\n", "accept", []),
        (COLLECTS + "true\n", "limit", ["unanswered", "unanswered", "no-statement"]),
        ("", "limit", ["no-statement"]),
        (EMAIL, "block", ["no-usage", "unanswered"]),
        (COLLECTS + "false\n" + EMAIL, "block", ["no-usage", "contradiction"]),
        ("PSL_DATA_TYPES_PERSONAL,PSL_WEATHER,true\n", "limit", ["unknown-data-type", "no-usage", "unanswered"]),
    ],
)
def test_what_is_left_open_is_not_harmless(engine, rows, verdict, faults):
    [policy] = read((HEADER + rows).encode())
    assert (engine.decide(policy).verdict, codes(policy)) == (verdict, faults)


def test_an_unclear_answer_or_another_table_is_refused():
    with pytest.raises(InputError, match=r":2: .*'WAHR' is neither true nor false"):
        read((HEADER + EMAIL.replace("true", "WAHR")).encode())
    with pytest.raises(InputError, match="no column 'response value'"):
        read(HEADER.replace("Response value", "Answer").encode())


USAGE = "PSL_DATA_USAGE_RESPONSES:"


@pytest.mark.parametrize(
    ("old", "new", "code", "cause"),
    [
        ("PSL_ACM_OAUTH,true", "PSL_ACM_OAUTH,FALSE", "unanswered", "account creation"),
        ("TRANSIT,,true", "TRANSIT,,", "unanswered", "encryption"),
        ("https://app.example/delete", "", "unanswered", "deleting an account"),
        ("DATA_DELETION_NO", "DATA_DELETION_YES", "unanswered", "deleting data"),
        ("PSL_ACM_OAUTH", "PSL_ACM_OTHER", "unanswered", "other way"),
        ("EPHEMERAL,,false", "EPHEMERAL,,", "unanswered", "ephemeral"),
        ("PSL_ACM_OAUTH", "PSL_ACM_NONE", "not-asked", "deleting an account"),
        ("PSL_EMAIL,true", "PSL_EMAIL,", "not-asked", "is not chosen"),
        ("PSL_DATA_USAGE_ONLY_SHARED,true", "PSL_DATA_USAGE_ONLY_SHARED,", "not-asked", "purposes of sharing"),
        ("No other deletion", "\nPSL_HAS_OUTSIDE_APP_ACCOUNTS,,false", "not-asked", "outside the app"),
        (
            "No other deletion",
            "\nPSL_SUPPORTED_ACCOUNT_CREATION_METHODS,PSL_ACM_NONE,true",
            "contradiction",
            "account creation",
        ),
        (
            "No other deletion",
            f"\n{USAGE}PSL_EMAIL:DATA_USAGE_USER_CONTROL,PSL_DATA_USAGE_USER_CONTROL_OPTIONAL,true",
            "contradiction",
            "choice",
        ),
    ],
)
def test_what_play_refuses_fails_strict_validation(run, write, form, old, new, code, cause):
    assert run("validate", "--strict", write("good.csv", form)).exit_code == 0
    result = run("validate", "--strict", write("bad.csv", form.replace(old, new)), "--format", "json")
    first = result.objects[0]["diagnostics"][0]
    assert (result.exit_code, first["code"], cause in first["message"], bool(first["line"])) == (1, code, True, True)


def test_a_form_that_collects_nothing_takes_no_other_answer(engine):
    [policy] = read((HEADER + COLLECTS + "false\nPSL_DATA_COLLECTION_ENCRYPTED_IN_TRANSIT,,false\n").encode())
    assert (engine.decide(policy).verdict, codes(policy)) == ("accept", ["not-asked"])


def test_data_that_is_only_shared_is_never_optional(engine, form):
    collected = "PSL_PRECISE_LOCATION:PSL_DATA_USAGE_COLLECTION_AND_SHARING,PSL_DATA_USAGE_ONLY_COLLECTED,"
    [policy] = read(form.replace(collected + "true", collected).encode())
    assert (engine.decide(policy).verdict, codes(policy)) == ("block", ["not-asked"] * 3)


def test_the_consoles_own_exports_pass(run, corpus):
    exports = [path for path in corpus.glob("play/*.csv") if "PSL_UPI_BADGE_OPT_IN" in path.read_text()]
    whole = [path for path in exports if len(path.read_text().splitlines()) > 700]
    assert (len(whole) > 5, run("validate", "--strict", *whole).exit_code) == (True, 0)


@pytest.mark.parametrize("output", ["text", "json", "html"])
@pytest.mark.parametrize("answer", ["true", "false"])
def test_the_explanation_says_if_data_is_not_encrypted_in_transit(run, write, output, answer):
    text = f"{HEADER}{COLLECTS}true\nPSL_DATA_COLLECTION_ENCRYPTED_IN_TRANSIT,,{answer}\n{EMAIL}"
    told = run("check", write("form.csv", text), "--format", output).stdout
    assert ("Not all of the data is encrypted in transit." in told) == (answer == "false")


def test_a_form_of_too_many_rows_is_refused():
    assert read(f"{HEADER}{EMAIL * 2000}".encode())
    with pytest.raises(InputError, match="the limit of 2,000 rows"):
        read(f"{HEADER}{EMAIL * 2001}".encode())


@pytest.mark.parametrize("usage", ["", "PSL_DATA_USAGE_ONLY_SHARED"])
def test_a_purpose_that_is_left_out_is_not_told_as_sharing_with_advertisers(engine, usage):
    handling = f"PSL_DATA_USAGE_RESPONSES:PSL_EMAILS:PSL_DATA_USAGE_COLLECTION_AND_SHARING,{usage},true\n"
    text = f"{HEADER}{COLLECTS}true\nPSL_DATA_TYPES_EMAIL_AND_TEXT,PSL_EMAILS,true\n{handling if usage else ''}"
    risks = {risk.name: risk for risk in engine.decide(*read(text.encode())).actions}
    assert not risks["content_snooping"].sure and not risks["cross_site_tracking"].sure
    assert not any("advertisers" in risk.uses for risk in risks.values())
