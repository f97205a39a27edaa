import gzip
import json

import pytest

from policyengine import Engine, InputError, read
from policyengine.formats.lists.entries import TABLE, TrackerList, kind_named
from policyengine.gateway.list_store import opened

COOKIES = """\
ID,Platform,Category,Cookie / Data Key name,Domain,Description,Retention period,Data Controller,Wildcard match
1,Countwell,Analytics,_cw_,,"Counts, and counts",2 years,Countwell Ltd,1
2,Pixels,Marketing,sid,pixels.example (3rd party),,1 year,Pixels,0
3,Shop,Functional,_cart,,,session,Shop,0
4,Countwell,Analytics,_cw_optout,,,1 year,Countwell Ltd,0
"""
PARAMETERS = json.dumps(
    [
        {"include": ["*://*/*"], "exclude": ["*://mail.example/unsubscribe*"], "params": ["follow_id"]},
        {"include": ["*://*.clips.example/*"], "exclude": [], "params": ["si"]},
    ]
)
ADGUARD = json.dumps(
    {
        "categories": {"4": "advertising", "9": "cdn"},
        "trackers": {"p": {"name": "Pixels", "categoryId": 4}, "s": {"name": "Swift", "categoryId": 9}},
        "trackerDomains": {"pixels.example": "p", "swift.example": "s"},
    }
)
DUCKDUCKGO = json.dumps(
    {
        "trackers": {
            "pixels.example": {
                "owner": {"name": "Pixels, Inc.", "displayName": "Pixels"},
                "categories": ["Content Delivery", "Advertising"],
                "default": "block",
                "rules": [
                    {"rule": r"pixels\.example\/player\.js", "action": "ignore"},
                    {
                        "rule": r"pixels\.example/shop",
                        "exceptions": {"domains": ["shop.example"], "types": ["image"]},
                    },
                ],
            },
            "swift.example": {
                "owner": {"name": "Swift"},
                "categories": ["Advertising", "Content Delivery"],
                "default": "ignore",
                "rules": [{"rule": r"swift\.example/.*/finger[0-9]+\.js"}, {"rule": r"swift\.example/(a|b)"}],
            },
        },
        "cnames": {"metrics.news.example": "news.pixels.example", "img.news.example": "news.swift.example"},
    }
)


def listed(text, name="list"):
    return opened(text.encode(), name)[1]


@pytest.mark.parametrize(
    "text, format, names",
    [
        ("! Title: EasyPrivacy\n||a.example^", "adblock", ["What is listed by EasyPrivacy as a tracker"]),
        ("# Title: Mine\n0.0.0.0 a.example", "hosts", ["What is listed by Mine as something to block"]),
        ('[{"name": "A", "categories": ["ad"], "domains": ["a.example"]}]', "third-party-web", ["A, listed by third-party-web as advertising"]),
        (ADGUARD, "adguard", ["Pixels, listed by AdGuard companiesdb as advertising", "as a content delivery network"]),
        (DUCKDUCKGO, "duckduckgo", ["Pixels, listed by DuckDuckGo as advertising", "as a content delivery network", "as a tracker"]),
        (COOKIES, "open-cookie-database", ["Cookies of Countwell Ltd, listed by Open Cookie Database as analytics", "as marketing", "pages use"]),
        (PARAMETERS, "brave-query-filter", ["as a parameter that follows a person"]),
    ],
    ids=range(7),
)  # fmt: skip
def test_a_list_is_read_as_policies(text, format, names):
    policies = read(text.encode())
    assert all(policy.name.endswith(name) for policy, name in zip(policies, names, strict=True))
    assert {(policy.format, policy.origin, policy.understood) for policy in policies} == {(format, "listed", True)}


@pytest.mark.parametrize("options", [[], ["--explain"], *(["--format", name] for name in ("csv", "sarif", "html"))])
def test_every_report_says_that_a_list_says_so(run, examples, options):
    assert "Pixels, listed by third-party-web" in run("check", examples / "lists/entities.json", *options).stdout


def test_by_default_exactly_the_kinds_that_track_are_blocked():
    engines = Engine.load("balanced"), Engine.load("strict")
    for kind in TABLE["kinds"]:
        policy = TrackerList("A list", "hosts", "list").policy(kind)
        verdicts = {engine.decide(policy, "https://a.example/", third_party=True).verdict for engine in engines}
        assert (kind, verdicts) == (kind, {"block" if kind_named(kind).is_tracker else "accept"})
    tables = [TABLE[name] for name in ("titles", "third-party-web", "adguard", "duckduckgo", "open-cookie-database")]
    assert {kind for table in tables for kind in table.values()} | TABLE["needed"].keys() <= TABLE["kinds"].keys()


def test_a_hosts_file_as_people_keep_it():
    text = "\ufeff127.0.0.1 localhost\r\n::1 localhost ip6-localhost\r\n0.0.0.0 0.0.0.0\r\n\r\n0.0.0.0\tA.example b.example # ads\r\n"
    found = listed(text + "c.example.\r\n10.0.0.5 nas.example\r\n")
    assert found.filters == ["||a.example^", "||b.example^", "||c.example^"]
    assert [(fault.line, "nas.example" in fault.message) for fault in found.diagnostics] == [(7, True)]


def test_only_filters_about_requests_count_and_unsupported_ones_are_reported():
    found = listed("||a.example^$all\na.example##.ad\na.example#@#.ad\n||b.example^$popup\n||c.example^$removeparam=x")
    assert found.filters == ["||a.example^"]
    assert [(fault.line, "removeparam" in fault.message) for fault in found.diagnostics] == [(5, True)]


def test_a_lists_names_are_fit_to_show_and_to_log():
    (service,) = listed('[{"name": " A\\u001b\\ud800 ", "category": "ad", "domains": ["Bücher.example"]}]').services
    assert (service.owner.isprintable(), service.hosts) == (True, ("xn--bcher-kva.example",))


def test_what_is_odd_in_a_directory_is_reported():
    found = listed('[{"name": "A", "category": "new", "domains": ["a.example", 7, "a b"]}, 3]')
    assert [(service.kind, service.hosts) for service in found.services] == [("other", ("a.example",))]
    assert len(found.diagnostics) == 3


@pytest.mark.parametrize(
    "data",
    [b"", b"<html>Not found</html>", b"[Adblock Plus 2.0]\n! none", b"1.2\n3.4", b"Some words.", b"\x1f\x8b\x08junk", gzip.compress(b"||a.example^\n" * 2_000_000)],
    ids=range(7),
)  # fmt: skip
def test_what_is_no_list_is_refused(data):
    with pytest.raises(InputError):
        opened(data, "file")


def test_a_list_in_a_folder_is_not_taken_for_the_apps_declaration(run, write, examples):
    write("app/policy.xml", (examples / "p3p/bookshop.xml").read_text())
    folder = write("app/hosts", "127.0.0.1 dev.shop.example").parent
    assert {it.get("origin") for it in run("check", folder, "--format", "json").objects if "verdict" in it} == {
        "declared"
    }


def test_the_real_lists_are_read(corpus):
    counts = {}
    for path in (corpus / "lists").iterdir():
        found = opened(path.read_bytes(), path.name)[1]
        counts[found.title] = max(found.counts().values())
    assert counts == {
        "EasyList": 52550,
        "EasyPrivacy": 55498,
        "third-party-web": 3132,
        "AdGuard companiesdb": 5125,
        "DuckDuckGo": 2899,
        "Open Cookie Database": 2264,
        "Brave query filter": 70,
    }


@pytest.mark.parametrize("text", ["\ud800", "a\n@@b"])
def test_a_rule_that_is_no_line_of_text_is_left_out(text):
    rules = [{"rule": text}, {"rule": "a", "options": {"domains": [text]}}]
    found = listed(json.dumps({"trackers": {"a.example": {"owner": {}, "default": "ignore", "rules": rules}}}))
    assert not found.filters and "left out: 2" in found.diagnostics[0].message
