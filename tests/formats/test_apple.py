import json
import plistlib
import random

import pytest

from policyengine import Engine, InputError, read
from policyengine.formats.apple.sdk_names import sdk_name
from tests.declarations import HARMLESS, TRACKER, TYPE, codes, entry, manifest, tuples

DOMAINS = {"NSPrivacyTrackingDomains": ["ads.example.com"]}
TRACKING = {"NSPrivacyTracking": True}

OWN = "Payload/Notes.app/PrivacyInfo.xcprivacy"


@pytest.mark.parametrize(
    ("data", "verdict"),
    [
        (manifest(), "accept"),
        (HARMLESS, "accept"),
        (manifest(entry("PreciseLocation", "ThirdPartyAdvertising", linked=False, tracks=True)), "block"),
        (TRACKER, "block"),
        (manifest(entry("DeviceID", "Analytics", tracks=True), NSPrivacyTracking=False), "block"),
        (manifest(**TRACKING, **DOMAINS), "block"),
        (plistlib.dumps({"NSPrivacyTracking": False}), "limit"),
        (manifest(NSPrivacyCollectedDatatipes=[entry("Health")]), "limit"),
        (json.dumps({TYPE + "s": []}).encode(), "limit"),
    ],
)
def test_default_verdicts(engine, data, verdict):
    assert engine.decide(*read(data)).verdict == verdict


def test_linking_chooses_the_purpose_and_tracking_adds_one():
    entries = entry("UserID", "Analytics"), entry("DeviceID", "Analytics", linked=False, tracks=True)
    [policy] = read(manifest(*entries), source=OWN)
    assert {found[:3] for found in tuples(policy)} == {
        ("user_id", "individual_analytics", "ours"),
        ("device_id", "pseudo_analytics", "ours"),
        ("device_id", "tracking", "advertisers"),
    }


def test_a_plain_appel_rule_sees_an_email_address(write):
    rules = """<appel:RULESET xmlns:appel="http://www.w3.org/2002/04/APPELv1" xmlns="http://www.w3.org/2002/01/P3Pv1">
      <appel:RULE behavior="block"><POLICY><STATEMENT><DATA-GROUP>
        <DATA ref="#user.home-info.online.email"/>
      </DATA-GROUP></STATEMENT></POLICY></appel:RULE></appel:RULESET>"""
    engine = Engine.load(rules=write("rules.xml", rules))
    assert engine.match(*read(manifest(entry("EmailAddress")))).index == 1
    assert engine.match(*read(manifest(entry("PhoneNumber")))) is None


def test_a_foreign_value_is_unreadable_even_if_it_is_one_of_our_names():
    [policy] = read(manifest(entry("Name") | {TYPE: "weather", TYPE + "Purposes": ["current"]}), source=OWN)
    assert codes(policy) == ["unknown-data-type", "unknown-purpose"]
    assert {found[:3] for found in tuples(policy)} == {("?", "?", "ours"), ("?", "?", "?")}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: plistlib.dumps(plistlib.loads(text.encode()), fmt=plistlib.FMT_BINARY),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\n\n" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.replace("<true/>", "<string>YES</string>").encode(),
        lambda text: text.replace("EmailAddress<", "emailaddress <").encode(),
        lambda text: text.replace("<dict>", "<dict><!-- why -->").encode(),
    ],
)
def test_other_ways_of_saving_mean_the_same(save):
    assert tuples(*read(save(TRACKER.decode()))) == tuples(*read(TRACKER))


@pytest.mark.parametrize(
    ("data", "code", "hint"),
    [
        (manifest(entry("EmailAdress")), "unknown-data-type", f"'{TYPE}EmailAddress'"),
        (manifest(entry("Name", "Analitics")), "unknown-purpose", f"'{TYPE}PurposeAnalytics'"),
        (manifest(entry("Name", tracks=True), **TRACKING), "tracking-without-domains", "list them"),
        (manifest(**DOMAINS), "domains-without-tracking", "set it to true"),
        (manifest(NSPrivacyTrackingDomains=["https://a.example/x "]), "bad-domain", "write a.example"),
        (manifest(NSPrivacyTraking=False), "unknown-key", "'NSPrivacyTracking'"),
        (manifest({TYPE: TYPE + "Name"}), "missing-key", "<true/>"),
        (
            manifest(NSPrivacyAccessedAPITypes=[{"NSPrivacyAccessedAPIType": "NSPrivacyAccessedAPICategoryDiskSpace"}]),
            "unknown-reason",
            "85F4.1",
        ),
    ],
)
def test_validate_reports_what_the_store_rejects(run, write, data, code, hint):
    result = run("validate", "--strict", write("PrivacyInfo.xcprivacy", data), "--format", "json")
    fault = next(fault for fault in result.objects[0]["diagnostics"] if fault["code"] == code)
    assert (result.exit_code, hint in fault["hint"], fault["line"] > 3) == (1, True, True)


def test_hosts_are_bare_and_never_match_everything():
    [policy] = read(manifest(NSPrivacyTrackingDomains=["HTTPS://A.example:443/x", "*", "*.com", "", "b.example ", 3]))
    assert policy.hosts == ("a.example", "b.example")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not a property list"),
        (b"bplist00 and no more", "damaged"),
        (TRACKER[:-30], "not well-formed"),
        (TRACKER.replace(b"</array>\n</dict>", f"</array><key>{TYPE}s</key><array/></dict>".encode()), "twice"),
        (b"<plist><dict><key>a</key></dict></plist>", "alternate"),
        (b"<plist>" + b"<array>" * 100 + b"</array>" * 100 + b"</plist>", "nested"),
        (manifest(*[entry("Name")] * 2001, fmt=plistlib.FMT_BINARY), "2,000"),
        (b'<!DOCTYPE plist [<!ENTITY a "b">]><plist><string>&a;</string></plist>', "entities"),
    ],
    ids=range(9),
)
def test_a_broken_manifest_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, source="PrivacyInfo.xcprivacy")


def test_damaged_binary_manifests_never_crash():
    chance, data = random.Random(1), manifest(entry("Name", "Other"), fmt=plistlib.FMT_BINARY, **TRACKING, **DOMAINS)
    refused = 0
    for _ in range(1500):
        damaged = bytearray(data)
        damaged[chance.randrange(8, len(data))] = chance.randrange(256)
        try:
            read(damaged, format="apple")
        except InputError:
            refused += 1
    assert 0 < refused < 1500


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("App.ipa!/Payload/App.app/", "App"),
        ("App.ipa!/Payload/App.app/Frameworks/Ads.framework/Privacy.bundle/", "Ads"),
        ("App.xcarchive/Products/Applications/App.app/Ads_Privacy.bundle/", "Ads"),
        ("App.app/Ads_AdsCore.bundle/", "AdsCore"),
        ("Ads.xcframework/macos-arm64/Ads.framework/Versions/A/Resources/", "Ads"),
        ("ios/Pods/AdsKit/Core/Resources/", "AdsKit"),
        ("node_modules/@ads/native/ios/", "@ads/native"),
        ("Ads-2.10.1.zip!/Sources/", "Ads"),
        ("vendor\\Ads\\Sources\\", "Ads"),
        (".build/checkouts/SdkA/Sources/Core/Resources/", "SdkA/Core"),
        ("SourcePackages/checkouts/ads-ios/AdsCore/Sources/", "ads-ios/AdsCore"),
        ("checkouts/Ads/Sources/Ads/", "Ads"),
        ("vendor/SdkA/Sources/Core/", "SdkA/Core"),
        ("Pods/AdsKit/Sources/Core/", "AdsKit"),
        ("./", None),
    ],
)
def test_an_sdk_is_named_from_its_path(folder, name):
    assert sdk_name(folder + "PrivacyInfo.xcprivacy") == name


def details(*entries):
    return read(json.dumps(entries).encode(), format="app-store")[0]


def test_app_store_details_mean_what_the_same_manifest_does():
    protections = ["DATA_LINKED_TO_YOU", "DATA_USED_TO_TRACK_YOU"]
    policy = details(
        {"category": "EMAIL_ADDRESS", "purposes": ["THIRD_PARTY_ADVERTISING"], "data_protections": protections}
    )
    assert (tuples(policy), codes(policy)) == (tuples(*read(TRACKER, source=OWN)), [])


def test_app_store_details_that_say_little(engine):
    assert engine.decide(details({"data_protections": ["DATA_NOT_COLLECTED"]})).verdict == "accept"
    assert engine.decide(details()).verdict == "limit"
    assert ("name", "tracking", "advertisers", None, "always") in tuples(details({"category": "NAME"}))


@pytest.mark.parametrize("key", ["NSPrivacyTraking", "NSPrivacyTarcking", "NSPrivacyColectedDataTypes"])
def test_a_slip_in_the_telling_word_of_a_key_rules_out_accept(run, write, key):
    file = write("PrivacyInfo.xcprivacy", plistlib.dumps({key: True, "NSPrivacyCollectedDataTypes": []}))
    assert run("check", file).exit_code == 3
