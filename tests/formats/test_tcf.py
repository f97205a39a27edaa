import json
import random

import pytest

from policyengine import Engine, InputError, read
from policyengine.formats.tcf_disclosure import joined
from tests.declarations import codes, tuples, vendor, vendor_list


def one(**fields):
    return read(vendor_list(vendor(**fields)))[0]


def test_each_legal_basis_is_a_choice_and_each_purpose_has_its_retention():
    policy = one(
        purposes=[1, 3, 10],
        legIntPurposes=[8],
        flexiblePurposes=[10],
        specialPurposes=[1],
        features=[2],
        dataDeclaration=[1],
        cookieMaxAgeSeconds=86400 * 60,
        dataRetention={"stdRetention": 30, "purposes": {"3": 90}, "specialPurposes": {"1": 0}},
    )
    assert {found[1:] for found in tuples(policy)} == {
        ("device_storage", "ours", 60, "opt-in"),
        ("pseudo_profiling", "advertisers", 90, "opt-in"),
        ("develop", "ours", 30, "opt-out"),
        ("pseudo_analytics", "ours", 30, "opt-out"),
        ("security", "ours", 0, "always"),
        ("cross_device_linking", "ours", 90, "always"),
    }


def test_precise_location_counts_if_either_list_has_it():
    def choices(**fields):
        return {found[4] for found in tuples(one(specialPurposes=[1], **fields)) if found[0] == "precise_location"}

    assert choices(specialFeatures=[1]) == {"opt-in"}
    assert choices(dataDeclaration=[9]) == {"opt-in", "always"}
    assert choices(dataDeclaration=[]) == set()


def test_what_is_unknown_or_unstated_may_be_anything():
    assert ("?", "?", "?", 30, "opt-in") in tuples(policy := one(purposes=[99], dataDeclaration=[99]))
    assert codes(policy) == ["unknown-purpose", "unknown-data-type"]
    version_2 = tuples(one(dataDeclaration=None, dataRetention=None))
    assert ("browsing_history", "device_storage", "ours", None, "opt-in") in version_2
    assert not one(legitimatePurposes=[3]).understood


def test_other_systems_write_the_same_vendor():
    altered = one(
        number="1", purposes=[1.0], dataDeclaration=["3"], dataRetention={"stdRetention": "30", "purposes": []}
    )
    assert (tuples(altered), altered.vendor.id, codes(altered)) == (tuples(one()), 1, [])


def test_deleted_vendors_are_left_out():
    gone = vendor(2, deletedDate="2025-01-01T00:00:00Z")
    assert [policy.name for policy in read(vendor_list(vendor(name=" A  B "), gone))] == ["A B"]
    with pytest.raises(InputError, match="no current vendor"):
        read(vendor_list(gone))


def test_a_disclosure_joins_its_vendor(examples):
    listed = read(examples / "tcf/vendors-2.json")[1]
    [disclosure] = read(examples / "tcf/profilo-storage.json")
    assert ("cookie", "consent_records", "ours", 365, "always") in tuples(disclosure)
    whole = joined(listed, disclosure)
    assert (whole.statements, whole.hosts) == (listed.statements, ("*.profilo.example", "sync.profilo-cdn.example"))
    assert (whole.vendor, whole.opt_out_cookies) == ((2, "https://profilo.example/storage.json"), ("no_ads",))


def test_a_disclosure_without_entries_is_not_accepted(engine):
    [policy] = read(b'{"disclosures": [], "domains": [{"domain": "*"}, {"domain": "a.example"}]}')
    assert (engine.decide(policy).verdict, policy.hosts) == ("limit", ("a.example",))


@pytest.mark.parametrize(
    ("file", "format"),
    [
        ("tcf/vendors-2.json", "tcf-vendors"),
        ("tcf/profilo-storage.json", "tcf-disclosure"),
        ("stores/app_privacy_details.json", "app-store"),
    ],
)
def test_a_value_of_any_type_anywhere_never_crashes(engine, examples, file, format):
    chance, decided = random.Random(2), 0

    def damaged(value):
        if chance.random() < 0.05:
            return chance.choice([None, True, -1, 10**30, float("nan"), "", "²", "x", [], {}, [[]], [{}], {"1": []}])
        if isinstance(value, dict):
            return {key: damaged(entry) for key, entry in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    original = json.loads((examples / file).read_text())
    for _ in range(400):
        try:
            decided += bool(
                [engine.decide(policy) for policy in read(json.dumps(damaged(original)).encode(), format=format)]
            )
        except InputError as failure:
            assert failure.diagnostics[0].hint
    assert decided > 300


@pytest.mark.parametrize(("date", "faults"), [("2999-01-01T00:00:00Z", []), ("false", ["bad-value"]), (None, [])])
def test_only_a_past_date_deletes_a_vendor(date, faults):
    assert codes(one(deletedDate=date)) == faults


def test_a_misspelt_key_may_be_anything_and_shows_in_the_table(run, write, engine):
    misspelt = vendor(2, purpose=[3, 4])
    [slip] = read(vendor_list(misspelt))
    assert engine.decide(slip).verdict == "limit"
    assert Engine.load(write("a.rules", "block if some statement (purpose in [profiling])")).match(slip)
    file = write("list.json", vendor_list(vendor(), misspelt))
    for options in ([], ["--baseline", file.with_name("baseline.yaml"), "--add-exceptions", "Fine"]):
        table = run("check", file, *options).stdout
        assert "unknown key 'purpose'" in table and "1 error in 1 of them" in table


@pytest.mark.parametrize(
    ("fields", "purpose"), [({"optOut": True, "purposes": []}, "consent_records"), ({}, "pseudo_profiling")]
)
def test_only_the_flag_makes_an_entry_an_opt_out(fields, purpose):
    stored = {"identifier": "optout", "type": "web"} | fields
    [policy] = read(json.dumps({"disclosures": [stored]}).encode())
    assert {found[1] for found in tuples(policy)} & {"consent_records", "pseudo_profiling"} == {purpose}
