import plistlib
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from policyengine.support import writing
from tests.conftest import ROOT
from tests.declarations import TRACKER, entry, manifest, tracker, vendor, vendor_list

STORED = ROOT / "tests/stored/baseline-1.yaml"


@pytest.fixture
def check(run, tmp_path):
    return lambda *arguments: run("check", *arguments, "--baseline", tmp_path / "baseline.yaml")


def test_an_exception_holds_until_the_declaration_gets_worse(check, write):
    email = entry("EmailAddress", "ThirdPartyAdvertising", tracks=True)
    assert (
        check(
            write("v1/Ads/PrivacyInfo.xcprivacy", manifest(email, entry("Name"))), "--add-exceptions", "Fine"
        ).exit_code
        == 0
    )
    better = check(write("v2/Ads/PrivacyInfo.xcprivacy", TRACKER), "--format", "json")
    assert (better.exit_code, better.objects[0]["verdict"]) == (0, "block")
    assert better.objects[0]["exception"] == {"reason": "Fine", "holds": True, "lapsed": []}
    worse = check(write("v3/Ads/PrivacyInfo.xcprivacy", manifest(email, entry("Health"))))
    assert (worse.exit_code, "exception lapsed (new data: medical)" in worse.stdout) == (1, True)
    assert check(write("Other/PrivacyInfo.xcprivacy", TRACKER)).exit_code == 1


def test_it_lapses_with_longer_retention_or_a_stricter_verdict(check, write):
    def profiler(days):
        return write("list.json", vendor_list(vendor(days=days, purposes=[3, 4], specialPurposes=[1])))

    check(profiler(90), "--add-exceptions", "Fine")
    assert [check(profiler(days)).exit_code for days in (30, 90, 91)] == [0, 0, 3]
    assert "verdict: limit → block" in check(profiler(90), "--rules", write("no.rules", "otherwise block")).stdout


def test_adding_keeps_what_is_there_and_any_text_reads_back(check, write):
    old = "version: 1\nexceptions:\n# Ask legal first.\n- {declaration: Old, reason: Why, verdict: block, reviewed: []}"
    baseline = write("baseline.yaml", old)
    path = write('a: "b" \x1b#😀/PrivacyInfo.xcprivacy', manifest(entry("Odd", "Odder")))
    check(path, "--add-exceptions", 'x: "y"\n- z')
    once = baseline.read_text()
    check(path, "--add-exceptions", "Again")
    assert (once.startswith(old.replace("version: 1", "version: 5")), baseline.read_text(), check(path).exit_code) == (
        True,
        once,
        0,
    )


def test_an_unreadable_input_is_never_excepted(check, write):
    assert check(write("A.xcprivacy", "junk"), "--add-exceptions", "Fine").exit_code == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('reason: "Under contract"', "", "'reason' is missing"),
        ("Under contract", " ", "the reason is empty"),
        ("device_id", "devise_id", "did you mean 'device_id'"),
        ("verdict: limit", "verdict: limit\n    expires: 03/04/2030", "is not a clear date"),
        ("version: 1", "version: 99", "later release"),
    ],
)
def test_a_faulty_baseline_is_refused(check, write, examples, old, new, cause):
    write("baseline.yaml", STORED.read_text().replace(old, new))
    result = check(examples / "app")
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_a_missing_baseline_is_an_error(check, examples):
    assert check(examples / "app").exit_code == 2


def test_a_stored_baseline_of_version_1_opens(run, examples):
    result = run("check", examples / "app", examples / "tcf/vendors-1.json", "--baseline", STORED)
    assert "excepted: Starts only after consent" in result.stdout
    # The vendor's entry reviewed only unknown data.
    assert "exception lapsed (new data: advertising_data," in result.stdout


def test_it_lapses_with_a_new_domain_or_a_term_that_was_unknown(check, write):
    def status(content, *options):
        return check(write("Ads/PrivacyInfo.xcprivacy", content), *options).exit_code

    status(tracker("a.example", "b.example"), "--add-exceptions", "Fine")
    assert [status(tracker(domain)) for domain in ("b.example", "c.example")] == [0, 1]
    status(manifest(vague := entry("Odd", "Odder")), "--add-exceptions", "Fine")
    assert [status(manifest(vague)), status(manifest(vague, entry("Health", "ThirdPartyAdvertising")))] == [0, 1]


@pytest.mark.parametrize("layout", ["checkouts/{}/Sources/Core/Resources", "{}/Core", "{}/Core.framework"])
def test_an_exception_does_not_pass_to_a_namesake(check, write, layout):
    first, second = (write(f"{layout.format(it)}/PrivacyInfo.xcprivacy", TRACKER) for it in ("SdkA", "SdkB"))
    check(first, "--add-exceptions", "Fine")
    assert (check(first).exit_code, check(second).exit_code) == (0, 1)


def test_it_holds_from_any_folder_and_wherever_packages_are_fetched_to(check, write, tmp_path, monkeypatch):
    for path in ("lib/Ads", "build-a/checkouts/SdkA/Sources/Core", "build-b/checkouts/SdkA/Sources/Core"):
        write(f"{path}/PrivacyInfo.xcprivacy", TRACKER)
    check(tmp_path / "lib", tmp_path / "build-a", "--only", "Ads,SdkA", "--add-exceptions", "Fine")
    monkeypatch.chdir(tmp_path / "lib")
    assert check("Ads", "../build-b").exit_code == 0


SLOW_TO_WRITE = """
import os, time
from policyengine.cli import main
os.fsync = lambda descriptor: time.sleep(0.3)
main()
"""


def test_six_processes_add_at_once_and_none_is_lost(check, write, tmp_path):
    files = [write(f"app/Kit{number}/PrivacyInfo.xcprivacy", TRACKER) for number in range(6)]
    command = [sys.executable, "-c", SLOW_TO_WRITE, "check", "--baseline", tmp_path / "baseline.yaml"]
    processes = [subprocess.Popen([*command, file, "--add-exceptions", "Fine"]) for file in files]
    assert [process.wait() for process in processes] == [0] * 6
    assert check(tmp_path / "app").exit_code == 0
    assert not list(tmp_path.glob("*.lock"))


def test_an_input_that_cannot_be_read_starts_no_baseline(check, tmp_path):
    assert check(tmp_path / "missing", "--add-exceptions", "Fine").exit_code == 2
    assert not (tmp_path / "baseline.yaml").exists()


def test_a_lock_that_was_left_behind_is_named(check, write, monkeypatch):
    monkeypatch.setattr(writing, "PATIENCE_SECONDS", 0)
    lock = write("baseline.yaml.lock", "")
    result = check(write("Ads/PrivacyInfo.xcprivacy", TRACKER), "--add-exceptions", "Fine")
    assert (result.exit_code, str(lock) in result.stderr, "Added" in result.stderr) == (2, True, False)


@pytest.fixture(params=["stored", "added"])
def excepted(request, run, write, tmp_path):
    """Checks a file against an exception for what was first in it."""
    is_stored = request.param == "stored"
    baseline = STORED.with_name("baseline-3.yaml") if is_stored else tmp_path / "baseline.yaml"
    options = ("--rules", write("r.rules", "otherwise block"), "--baseline", baseline)

    def excepted(name, first, later):
        assert (
            run("check", write(name, first), *options, *(() if is_stored else ("--add-exceptions", "Fine"))).exit_code
            == 0
        )
        return run("check", write(name, later), *options, "--format", "json").objects[0]["exception"]["lapsed"]

    return excepted


def test_it_lapses_with_a_new_api_or_reason(excepted):
    def using(**reasons):
        apis = [
            {
                "NSPrivacyAccessedAPIType": f"NSPrivacyAccessedAPICategory{api}",
                "NSPrivacyAccessedAPITypeReasons": [code],
            }
            for api, code in reasons.items()
        ]
        return plistlib.dumps({"NSPrivacyCollectedDataTypes": [], "NSPrivacyAccessedAPITypes": apis})

    name, first = "Pods/Clock/PrivacyInfo.xcprivacy", using(UserDefaults="CA92.1", DiskSpace="E174.1")
    assert excepted(name, first, using(UserDefaults="CA92.1")) == []
    assert excepted(name, first, using(UserDefaults="1C8F.1")) == ["new APIs or reasons: 1C8F.1"]
    assert excepted(name, first, using(SystemBootTime="35F9.1")) == ["new APIs or reasons: system_boot_time, 35F9.1"]


def test_it_lapses_with_a_longer_cookie(excepted):
    def lasting(days):
        return vendor_list(
            vendor(purposes=[7], usesCookies=True, cookieMaxAgeSeconds=days and days * 86400, cookieRefresh=False)
        )

    assert excepted("list.json", lasting(30), lasting(1)) == []
    assert "longer cookies: 30 days → 31 days" in excepted("list.json", lasting(30), lasting(31))
    assert "longer cookies: 30 days → not stated" in excepted("list.json", lasting(30), lasting(None))


def test_a_stored_baseline_of_version_2_opens(run, examples):
    stored = STORED.with_name("baseline-2.yaml")
    result = run("check", examples / "app", examples / "tcf/vendors-1.json", "--baseline", stored)
    assert "excepted: Starts only after consent" in result.stdout
    assert "exception lapsed (expired on 2020-06-30;" in result.stdout


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "'%b %d, %Y'"])
def test_it_holds_through_its_last_day_and_can_be_renewed(check, write, form):
    baseline, ads = write("baseline.yaml", "version: 1\nexceptions:\n"), write("Ads/PrivacyInfo.xcprivacy", TRACKER)
    today = datetime.now(UTC).date()
    check(ads, "--add-exceptions", "Fine", "--expires", today)
    added = baseline.read_text()
    assert added.startswith("version: 5")
    for day, status in [(today, 0), (today - timedelta(days=1), 1)]:
        baseline.write_text(added.replace(str(today), day.strftime(form)))
        assert check(ads).exit_code == status
    check(ads, "--add-exceptions", "Reviewed again")
    assert check(ads).exit_code == 0


@pytest.mark.parametrize(
    "options", [["2020-01-01", "--add-exceptions", "Fine"], ["soon", "--add-exceptions", "Fine"], ["2999-01-01"]]
)
def test_an_expiry_that_cannot_be_meant_is_refused(check, examples, options):
    result = check(examples / "app", "--expires", *options)
    assert (result.exit_code, "--expires" in result.stderr) == (2, True)


def test_a_waived_omission_expires_too(run, write, tmp_path):
    write("app/Pods/Crashes/PrivacyInfo.xcprivacy", manifest(entry("CrashData")))
    write("app/fastlane/app_privacy_details.json", '[{"data_protections": ["DATA_NOT_COLLECTED"]}]')
    command = ["label", "check", tmp_path / "app", "--baseline"]
    expired = run(*command, STORED.with_name("baseline-2.yaml"))
    assert (expired.exit_code, "expired on 2020-06-30" in expired.stdout) == (1, True)
    run(*command, tmp_path / "new.yaml", "--add-exceptions", "Fine", "--expires", "2999-01-01")
    assert "expires: 2999-01-01" in (tmp_path / "new.yaml").read_text()
    assert run(*command, tmp_path / "new.yaml").exit_code == 0


@pytest.mark.parametrize("is_stored", [False, True])
def test_it_lapses_when_another_rule_objects(check, write, tmp_path, monkeypatch, is_stored):
    monkeypatch.chdir(tmp_path)
    statement = "{data: [device_id, precise_location], purposes: [tracking], recipients: [advertisers]}"
    write("ad.yaml", f"name: AdCo\nstatements: [{statement}]")
    tracking = 'block "No tracking, please" if some statement (purpose in [tracking])'
    unnamed = "block if some statement (data in [device_id])"
    location = "if some statement (data in [precise_location])"

    def lapsed(*rules):
        [row] = check("ad.yaml", "--rules", write("r.rules", "\n".join(rules)), "--format", "json").objects
        return row["exception"]["lapsed"]

    if is_stored:
        write("baseline.yaml", STORED.with_name("baseline-4.yaml").read_text())
    else:
        check("ad.yaml", "--rules", write("r.rules", f"{tracking}\n{unnamed}"), "--add-exceptions", "Fine")
    assert lapsed("block if disputes", unnamed, tracking, "otherwise block") == lapsed(tracking) == []
    assert lapsed(tracking, f'limit "Where" {location}') == ["rules that newly object: “Where”"]
    assert lapsed(tracking, f'block "No tracking, please" {location}')


@pytest.mark.parametrize("is_stored", [False, True])
def test_it_lapses_when_consent_is_no_longer_the_basis(check, run, write, tmp_path, monkeypatch, is_stored):
    monkeypatch.chdir(tmp_path)

    def on(basis, name="ad.yaml"):
        use = "data: [device_id], purposes: [tracking], recipients: [advertisers]"
        return write(name, f"statements: [{{{use}, basis: {basis}}}]").name

    if is_stored:
        write("baseline.yaml", STORED.with_name("baseline-5.yaml").read_text())
    else:
        check(on("consent"), "--add-exceptions", "Has consent")
    assert check(on("consent")).exit_code == 0
    [row] = check(on("legitimate_interest"), "--format", "json").objects
    assert row["exception"]["lapsed"] == ["less choice: tracking: no longer on consent"]
    assert run("diff", on("consent", "old.yaml"), "ad.yaml").exit_code == 1
    assert run("diff", "ad.yaml", "old.yaml").exit_code == 0


def test_a_stored_baseline_of_version_5_holds_what_is_flexible_and_unreadable(run, write):
    def lapsed(**fields):
        file = write("vendors.json", vendor_list(vendor(**fields)))
        [row] = run("check", file, "--baseline", STORED.with_name("baseline-5.yaml"), "--format", "json").objects
        return row["exception"]["lapsed"]

    assert lapsed(legIntPurposes=[7, 77], flexiblePurposes=[7]) == []
    assert lapsed(legIntPurposes=[7, 78], flexiblePurposes=[7]) == ["newly unreadable: 78"]
    assert lapsed(legIntPurposes=[7, 77]) == ["less choice: ad_measurement: consent can no longer be required"]


def test_an_exception_for_the_whole_lapses_when_another_member_fails(check, write, tmp_path):
    write("app/Pods/Ads/PrivacyInfo.xcprivacy", TRACKER)
    check(tmp_path / "app", "--together", "--add-exceptions", "Fine")
    assert check(tmp_path / "app", "--together").exit_code == 0
    write("app/Pods/MoreAds/PrivacyInfo.xcprivacy", TRACKER)
    [row] = check(tmp_path / "app", "--together", "--format", "json").objects
    assert row["exception"]["lapsed"] == ["newly failing: MoreAds"]


def test_an_exception_follows_a_header_to_another_line_and_covers_no_other(check, write):
    headers = ['CP="NOI CUR OUR NOR NAV"', 'CP="NOI TEL UNR IND PHY ONL"']
    check(write("headers.txt", "\n".join(headers)), "--add-exceptions", "Fine")
    assert check(write("headers.txt", "\n".join(["", *headers]))).exit_code == 0
    assert check(write("headers.txt", "\n".join(["", *headers, 'CP="NOI TEL UNR IND PHY"']))).exit_code == 1
