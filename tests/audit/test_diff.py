import json
import math
import random
import shutil
from itertools import product

import pytest

from policyengine.audit.practices import Practice, growth
from policyengine.model.elements import CHOICES
from policyengine.model.vocabulary import VOCABULARY
from tests.declarations import HARMLESS, TRACKER, archive, entry, manifest, tracker, vendor, vendor_list


@pytest.fixture
def diff(run, write):
    def diff(old, new, suffix=""):
        result = run("diff", write("old" + suffix, old), write("new" + suffix, new), "--format", "json")
        return result.exit_code, result.objects

    return diff


@pytest.mark.parametrize(
    ("better", "worse", "key", "named"),
    [
        (manifest(), HARMLESS, "data", "crash_data"),
        (manifest(entry("CoarseLocation")), manifest(entry("PreciseLocation")), "data", "precise_location"),
        (manifest(entry("Name")), manifest(entry("Name"), entry("Nickname")), "data", "unreadable data"),
        (tracker("a.example"), tracker("a.example", "b.example"), "domains", "b.example"),
        (
            manifest(entry("UserID", "Analytics", linked=False)),
            manifest(entry("UserID", "Analytics")),
            "purposes",
            "individual_analytics",
        ),
        (manifest(entry("DeviceID")), manifest(entry("DeviceID", tracks=True)), "recipients", "advertisers"),
        (manifest(entry("DeviceID")), manifest(entry("DeviceID", tracks=True)), "actions", "cross_site_tracking"),
        (
            manifest(entry("Name"), entry("Head", "Analytics")),
            manifest(entry("Name"), entry("Head", "Analytics", "AppFunctionality")),
            "uses",
            "head_movement for app_functionality",
        ),
        (vendor_list(vendor()), vendor_list(vendor(days=31)), "retention", "device_storage: 30 days → 31 days"),
        (
            vendor_list(vendor(purposes=[8])),
            vendor_list(vendor(purposes=[], legIntPurposes=[8])),
            "choice",
            "pseudo_analytics: opt-in → opt-out",
        ),
    ],
    ids=range(10),
)
def test_it_fails_one_way_only(diff, better, worse, key, named):
    status, [change] = diff(better, worse)
    assert (status, change["worse"], named in change[key]) == (1, True, True)
    status, [change] = diff(worse, better)
    assert (status, change["worse"]) == (0, False)


def test_regrouping_is_no_change(diff):
    split = manifest(entry("Name", "Analytics"), entry("Name", "AppFunctionality"))
    assert diff(manifest(entry("Name", "AppFunctionality", "Analytics")), split) == (0, [])


def test_ceasing_to_be_clear_is_worse_and_unreadable_is_an_error(diff):
    assert diff(TRACKER, b"<plist><dict><key>NSPrivacyTracking</key><false/></dict></plist>")[0] == 1
    assert diff(TRACKER, TRACKER[:-20]) == (2, [])


def test_sdks_are_paired_though_they_move(diff):
    def app(**sdks):
        return archive({f"{folder}/PrivacyInfo.xcprivacy": data for folder, data in sdks.items()})

    old = app(**{"Ads-1.0": TRACKER, "Gone": TRACKER})
    status, changes = diff(old, app(**{"Ads-2.0": TRACKER, "Quiet": manifest()}), ".zip")
    assert (status, [(it["name"], it["status"]) for it in changes]) == (0, [("Quiet", "added"), ("Gone", "removed")])
    assert diff(old, app(Ads=TRACKER, Other=TRACKER), ".zip")[0] == 1


def test_vendors_are_paired_by_id(diff):
    assert diff(vendor_list(vendor(1)), vendor_list(vendor(1, name="Renamed"))) == (0, [])
    assert [it["status"] for it in diff(vendor_list(vendor(1)), vendor_list(vendor(2)))[1]] == ["added", "removed"]


def test_growth_agrees_with_comparing_every_tuple():
    chance = random.Random(3)
    pools = (["name", "email", "physical"], ["admin", "security", "develop"], ["advertisers", "other_recipient"])

    def practices(count):
        return [
            Practice(
                *(tuple(chance.sample(pool, 2)) for pool in pools), chance.choice([1, math.inf]), chance.choice(CHOICES)
            )
            for _ in range(count)
        ]

    def spelt_out(some):
        return [
            (use, practice.days, CHOICES.index(practice.choice))
            for practice in some
            for use in product(*map(VOCABULARY.expand, ("data", "purpose", "recipient"), practice))
        ]

    outcomes = set()
    for _ in range(300):
        old, new = practices(6), practices(1)
        before = spelt_out(old)
        covered = all(
            any(it[0] == use and it[1] >= days and it[2] <= free for it in before) for use, days, free in spelt_out(new)
        )
        assert any(growth(old, new, VOCABULARY)) != covered
        outcomes.add(covered)
    assert outcomes == {True, False}


def test_real_vendor_lists(run, corpus):
    result = run("diff", *sorted(corpus.glob("tcf-vendor-list/gvl3-v1??-*")))
    assert (result.exit_code, "117 added, 53 removed" in result.stdout) == (1, True)


def test_the_unknown_covers_only_the_unknown(diff):
    vague = entry("Odd", "Odder")
    status, [change] = diff(manifest(vague), manifest(vague, entry("Health", "ThirdPartyAdvertising")))
    assert (status, change["data"], change["purposes"]) == (1, ["medical"], ["individual_advertising"])
    status, [change] = diff(manifest(vague), manifest(entry("Strange", "Stranger")))
    assert (status, change["data"], len(change["unreadable"])) == (1, [], 2)


def test_a_namesake_of_an_sdk_is_an_addition(diff):
    old = {"a/Core/PrivacyInfo.xcprivacy": TRACKER}
    status, [change] = diff(archive(old), archive(old | {"b/Core/PrivacyInfo.xcprivacy": TRACKER}), ".zip")
    assert (status, change["status"]) == (1, "added")


def test_the_files_that_are_passed_over_on_either_side_are_counted(run, write):
    for name, text in {"old/A.xcprivacy": HARMLESS, "old/a.txt": "", "new/A.xcprivacy": HARMLESS}.items():
        write(name, text)
    new = write("new/b.txt", "").parent
    assert "Passed over 2 files; --list-passed-over names them." in run("diff", new.with_name("old"), new).stdout
    listed = run("diff", new.with_name("old"), new, "--list-passed-over", "--format", "json")
    assert listed.objects == [] and "a.txt" in listed.stderr and "b.txt" in listed.stderr


def test_a_play_form_that_stops_encrypting_is_worse(diff, examples):
    form = (examples / "stores/data_safety.csv").read_text()
    unencrypted = form.replace("ENCRYPTED_IN_TRANSIT,,true", "ENCRYPTED_IN_TRANSIT,,false")
    status, [change] = diff(form, unencrypted, ".csv")
    assert (status, change["cautions"]) == (1, ["Not all of the data is encrypted in transit."])
    assert diff(unencrypted, form, ".csv") == (0, [])


def test_one_unreadable_word_does_not_cover_another(diff, run, write, tmp_path):
    old, new = manifest(entry("Zip code")), manifest(entry("HealthData"))
    status, [change] = diff(old, new, ".xcprivacy")
    assert (status, change["unreadable"]) == (1, ["NSPrivacyCollectedDataTypeHealthData"])
    assert diff(old, old, ".xcprivacy") == (0, [])
    check = ["check", write("Kit/PrivacyInfo.xcprivacy", old), "--baseline", tmp_path / "baseline.yaml"]
    run(*check, "--add-exceptions", "Fine")
    assert run(*check).exit_code == 0
    write("Kit/PrivacyInfo.xcprivacy", new)
    assert "newly unreadable" in run(*check).stdout


def test_a_legitimate_interest_that_stops_being_flexible_is_worse(diff):
    fixed, flexible = (vendor_list(vendor(legIntPurposes=[7], flexiblePurposes=it)) for it in ([], [7]))
    status, [change] = diff(flexible, fixed, ".json")
    assert (status, change["choice"]) == (1, ["ad_measurement: consent can no longer be required"])
    assert diff(fixed, flexible, ".json")[0] == 0


def test_what_has_only_moved_to_another_line_is_no_change(diff):
    headers = ['CP="NOI CUR OUR NOR NAV"', 'CP="NOI TEL UNR IND PHY"']
    assert diff("\n".join(headers), "\n".join(["", *headers]), ".txt") == (0, [])

    def crawl(*pairs):
        return "".join(json.dumps({"url": url, "declaration": header}) + "\n" for url, header in pairs)

    kind, unkind = ("https://a.example/", headers[0]), ("https://b.example/", headers[1])
    assert diff(crawl(kind, unkind), crawl(unkind, kind), ".jsonl") == (0, [])
    swapped = crawl((kind[0], unkind[1]), (unkind[0], kind[1]))
    assert diff(crawl(kind, unkind), swapped, ".jsonl")[0] == 1


def test_a_dependency_that_is_no_longer_installed_is_not_removed(run, examples, tmp_path):
    bare = shutil.copytree(examples / "trail", tmp_path / "trail", ignore=shutil.ignore_patterns("Pods"))
    said = run("diff", examples / "trail", bare).stdout
    assert ("0 removed" in said, "AdBeacon: changed, block → not judged" in said) == (True, True)


def test_the_folder_around_a_release_is_no_change(diff):
    label = {"statements": [{"data": ["email"], "purposes": ["current"], "recipients": ["ours"]}]}
    old, new = (archive({f"app-{version}/privacy.json": json.dumps(label)}) for version in ("1.0", "1.1"))
    assert diff(old, new, ".zip") == (0, [])


def test_a_longer_cookie_is_worse_within_the_same_retention(diff):
    short, long = (vendor_list(vendor(cookieMaxAgeSeconds=days * 86400)) for days in (1, 20))
    status, [change] = diff(short, long, ".json")
    assert (status, change["retention"]) == (1, ["cookies: 1 day → 20 days"])
    assert diff(long, short, ".json")[0] == 0


def test_what_broad_words_may_cover_is_not_told_as_named(run, write):
    old, new = write("a.xcprivacy", manifest(entry("Name"))), write("b.xcprivacy", manifest(entry("Name", "Other")))
    for said in (run("diff", old, new).stdout, run("diff", new, old).stdout):
        assert ("other purposes" in said, "ai_training" in said) == (True, False)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (vendor(days=120), vendor(days=400), "120 days → 400 days"),
        (vendor(cookieMaxAgeSeconds=1474839), vendor(cookieMaxAgeSeconds=15552000), "about 17 days → 180 days"),
        (vendor(cookieMaxAgeSeconds=31536000), vendor(cookieMaxAgeSeconds=31553280), "365 days → 365.2 days"),
    ],
)
def test_periods_are_told_as_a_person_would(run, write, old, new, told):
    result = run("diff", write("old.json", vendor_list(old)), write("new.json", vendor_list(new)))
    assert told in " ".join(result.stdout.split())
