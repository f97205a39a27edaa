import json

import pytest

from tests.declarations import TRACKER, vendor, vendor_list

RULES = """
block if some statement (purpose in [contextual_advertising, ad_measurement] and basis is legitimate_interest)
limit if some statement (purpose in [pseudo_profiling])
otherwise accept
"""
VENDORS = vendor_list(
    vendor(1, purposes=[1, 2], flexiblePurposes=[2]),
    vendor(2, name="=Ads", legIntPurposes=[2, 10], flexiblePurposes=[2, 10]),
    vendor(3, legIntPurposes=[2, 7], flexiblePurposes=[2]),
    vendor(4, legIntPurposes=[2, 7], flexiblePurposes=[2, 7]),
    vendor(5, purposes=[1, 3], legIntPurposes=[7], flexiblePurposes=[7]),
    vendor(6, deletedDate="2020-01-01T00:00:00Z"),
    vendor(7, dataDeclaration=[99]),
)


@pytest.fixture
def over_the_list(run, write):
    files = [write("list.json", VENDORS), "--rules", write("mine.rules", RULES)]
    return lambda command, *options: run(command, *files, *options)


def test_only_the_restrictions_that_are_needed_are_exported(over_the_list):
    settings = json.loads(over_the_list("vendors", "--format", "tcf").stdout)
    assert settings["vendorIds"] == [1, 2, 4]
    assert settings["publisherRestrictions"] == [
        {"purposeId": 2, "restrictionType": 1, "vendorIds": [2, 4]},
        {"purposeId": 7, "restrictionType": 1, "vendorIds": [4]},
    ]


def test_verdicts_stay_those_of_check(over_the_list):
    exported, checked = (over_the_list(command, "--format", "json").objects for command in ("vendors", "check"))
    assert [it["verdict"] for it in exported] == [it["verdict"] for it in checked]
    assert [exported[1][key] for key in ("verdict", "allow", "restricted_verdict")] == ["block", True, "accept"]


def test_limited_vendors_can_be_allowed_unless_they_cannot_be_read(over_the_list):
    result = over_the_list("vendors", "--allow-limited", "--only", "2,5,7", "--format", "csv")
    assert result.stdout.splitlines()[1:] == ['2,"\'=Ads","block","2"', '5,"Vendor 5","block","7"']
    assert "leave out 1" in result.stderr


def test_an_exception_allows_a_vendor(over_the_list, tmp_path):
    baseline = ["--baseline", tmp_path / "baseline.yaml", "--only", "3"]
    over_the_list("check", *baseline, "--add-exceptions", "Under contract")
    assert "Vendor 3 (3); excepted: Under contract" in over_the_list("vendors", *baseline).stdout


def test_another_file_or_a_vendor_that_is_not_there_is_refused(run, write, over_the_list):
    assert "not a TCF vendor list" in run("vendors", write("A.xcprivacy", TRACKER)).stderr
    result = over_the_list("vendors", "--only", "1,6")
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize("command", ["check", "vendors", "diff"])
def test_a_deleted_vendor_is_counted_and_not_denied(run, write, command):
    file = write("vendor-list.json", vendor_list(vendor(1), vendor(8, deletedDate="2020-01-01T00:00:00Z")))
    arguments = [command, file, file] if command == "diff" else [command, file]
    picked = run(*arguments, "--only", "8")
    assert (picked.exit_code, "marks Vendor 8 (8) as deleted" in picked.stderr) == (2, True)
    if command != "diff":
        assert "Not judged: 1 vendor that" in run(*arguments).output
