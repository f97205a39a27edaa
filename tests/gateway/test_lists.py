import asyncio
import json
import socket
import subprocess
import sys

import pytest

from policyengine import Engine
from policyengine.gateway import Request, offline_judge
from policyengine.profile import Profile, Trust
from policyengine.proxy.block_page import block_page
from tests.formats.test_lists import COOKIES, DUCKDUCKGO, PARAMETERS
from tests.gateway.sites import BY_FOLDER, COMPACT, WELL_KNOWN
from tests.proxy.programs import eventually

BALANCED = "import balanced"


def on_news(url, **more):
    return Request.to(url, **{"party": "third", "page": "www.news.example", **more})


@pytest.fixture
def judge(add_lists):
    add_lists()
    return offline_judge(Engine.load())


@pytest.mark.parametrize(
    "asked, verdict, kind, owner",
    [
        (on_news("a.pixels.example/p.gif"), "block", "unwanted", "Pixels, Inc."),
        (on_news("a.pixels.example/a.css"), "block", "unwanted", "Pixels, Inc."),
        (on_news("countwell.example/c.js"), "block", "analytics", "Countwell"),
        (Request.to("api.countwell.example/c"), "block", "analytics", "Countwell"),
        (on_news("any.example/collect?cid=123"), "block", "unwanted", ""),
        (on_news("adbeacon.example/ad.js"), "block", "unwanted", ""),
        (on_news("adbeacon.example/player.js"), "limit", None, None),
        (on_news("portal.example/track/1"), "block", "unwanted", "Portal"),
        (on_news("portal.example/maps.js"), "limit", "marketing", "Portal"),
        (on_news("countwell.example/widget.css"), "limit", "analytics", "Countwell"),
        (on_news("cdn.swift.example/a.js"), "limit", "cdn", "Swift CDN"),
        (on_news("www.swift.example/a.js"), "limit", None, None),
        (on_news("notcountwell.example/c.js"), "limit", None, None),
        (on_news("countwell-static.example/logo.png", page="countwell.example"), "limit", None, None),
        (on_news("www.news.example/collect?cid=1", party="first", resource="image"), "block", "unwanted", ""),
        (Request.to("pixels.example/collect?cid=1", party="first"), "accept", None, None),
        (Request.to("pixels.example/app.js", party="first", resource="script"), "accept", None, None),
    ],
    ids=lambda value: value.url if isinstance(value, Request) else "",
)
def test_trackers_are_blocked_and_pages_keep_what_they_need(judge, asked, verdict, kind, owner):
    ruling = judge.offline(asked)
    assert (ruling.host, ruling.verdict) == (asked.host, verdict)
    assert (ruling.listing and (ruling.listing.kind, ruling.listing.owner)) == (kind and (kind, owner))


def test_the_reason_names_the_list_the_owner_and_the_kind(judge):
    ruling = judge.offline(on_news("countwell.example/c.js"))
    assert ruling.reason.startswith("third-party-web lists it as analytics, run by Countwell. ")
    assert (ruling.basis, ruling.site, ruling.decision.explanation.origin) == ("list", "news.example", "listed")
    assert b"run by Countwell" in block_page(ruling, None)
    assert "declares nothing" not in judge.offline(on_news("quiet.example")).reason, "it was not asked"


def test_ruling_offline_touches_no_network(add_lists, monkeypatch):
    add_lists()
    monkeypatch.setattr(socket, "socket", None)
    monkeypatch.setattr(socket, "getaddrinfo", None)
    assert offline_judge(Engine.load(), Profile()).offline(on_news("quiet.example")).verdict == "limit"
    assert not Profile().exists()


def test_ruling_offline_loads_no_http_client():
    code = "import sys; from policyengine.gateway import offline_judge; sys.exit('aiohttp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_duckduckgos_rules(add_lists):
    add_lists(DUCKDUCKGO)
    judge = offline_judge(Engine.load())
    cases = [
        (on_news("pixels.example/any"), "block"),
        (on_news("a.pixels.example/player.js"), "limit"),
        (on_news("pixels.example/shop.png"), "block"),
        (on_news("pixels.example/shop.png", page="shop.example"), "limit"),
        (on_news("pixels.example/shop.js", page="shop.example"), "block"),
        (on_news("swift.example/v1/finger2.js"), "block"),
        (on_news("swift.example/v1/app.js"), "limit"),
        (on_news("metrics.news.example/x", party="first", resource="image"), "block"),
        (on_news("img.news.example/x", party="first", resource="image"), "accept"),
    ]
    assert [(asked, judge.offline(asked).verdict) for asked, _ in cases] == cases


@pytest.mark.parametrize(
    "rules, tracker, cdn",
    [
        ("tolerance 1000", "limit", "limit"),
        ("accept if some statement (purpose in [tracking, content_delivery])", "limit", "limit"),
        ("tolerance 1000\nblock if third_party and no policy", "block", "block"),
        ('accept if host in ["countwell.example"]', "accept", "limit"),
        ("block if some statement (purpose in [content_delivery])", "block", "block"),
    ],
)
def test_rules_decide_a_listing_which_never_betters_silence(add_lists, write, rules, tracker, cdn):
    add_lists()
    judge = offline_judge(Engine.load(write("my.rules", rules)))
    assert [judge.offline(on_news(host)).verdict for host in ("countwell.example", "cdn.swift.example")] == [
        tracker,
        cdn,
    ]


def test_what_the_profile_holds_about_one_host_is_not_applied_to_another(add_lists, gateway_with):
    add_lists()
    Profile().set_trust(Trust("countwell.example", probability=0.99))
    judge = gateway_with(BALANCED).judge
    distrusted, other = (
        judge.offline(on_news(host)).decision for host in ("countwell.example", "countwell-static.example")
    )
    assert (distrusted.profile.service, other.profile) == ("countwell.example", None)


@pytest.mark.parametrize("rules, verdict", [(BALANCED, "block"), ("tolerance 1000", "limit")])
def test_a_listed_tracker_is_not_asked_and_gains_nothing_by_its_own_word(
    add_lists, gateway_with, origin, rules, verdict
):
    add_lists("||127.0.0.1^")
    gateway, site = gateway_with(rules), origin({WELL_KNOWN: BY_FOLDER})
    request = on_news(site.url + "/accept/")
    ruling = asyncio.run(gateway.decide(request))
    assert (ruling.verdict, site.paths) == (verdict, [])
    assert gateway.cookies(request, ruling).to_set(["id=1"], COMPACT["accept"]) == []
    assert gateway.logged()[0].detail["listing"]["kind"] == "unwanted"


def test_a_listed_cdn_may_declare_for_itself(add_lists, gateway_with, origin):
    add_lists('[{"name": "Swift", "category": "cdn", "domains": ["127.0.0.1"]}]')
    gateway, site = gateway_with(), origin({WELL_KNOWN: BY_FOLDER})
    rulings = [asyncio.run(gateway.decide(on_news(f"{site.url}/{path}/"))) for path in ("accept", "silent", "block")]
    assert [ruling.verdict for ruling in rulings] == ["accept", "limit", "block"]


def test_trackers_cookies_leave_a_first_partys_requests(add_lists, gateway_with):
    add_lists(COOKIES)
    gateway = gateway_with(BALANCED)

    def kept(host):
        request = Request.to(host, party="first")
        return gateway.cookies(request, gateway.judge.offline(request)).to_send("_cw_1=a; sid=b; _cart=c; _cw_optout=1")

    assert kept("shop.example") == kept("pixels.example") == "sid=b; _cart=c; _cw_optout=1"
    assert "Open Cookie Database lists it as analytics, run by Countwell Ltd" in gateway.logged()[0].reason
    gateway.choose("shop.example", "accept")
    assert kept("shop.example").startswith("_cw_1=a")


@pytest.mark.parametrize(
    "asked, target",
    [
        (Request.to("shop.example/a?x=%2f+1&follow_id=7&&y", party="first"), "/a?x=%2f+1&&y"),
        (Request.to("shop.example/a?fbclid=1", party="first"), "/a"),
        (Request.to("shop.example/api?follow_id=7", party="first", resource="fetch"), "/api?follow_id=7"),
        (Request.to("mail.example/unsubscribe?follow_id=7", party="first"), "/unsubscribe?follow_id=7"),
        (on_news("www.clips.example/v?si=1&follow_id=2&t=3"), "/v?t=3"),
        (on_news("other.example/.clips.example/v?si=1&not_follow_id=2"), "/.clips.example/v?si=1&not_follow_id=2"),
    ],
    ids=range(6),
)
def test_parameters_that_follow_a_person(add_lists, gateway_with, asked, target):
    add_lists(PARAMETERS)
    for report_only, expected in ((False, target), (True, asked.target)):
        judge = gateway_with(BALANCED, report_only=report_only).judge
        assert judge.target(asked, judge.offline(asked)) == expected


def test_a_running_gateway_takes_up_a_new_list(add_lists, gateway_with, run):
    with gateway_with(BALANCED) as gateway:
        assert "no-lists" in [found.code for found in gateway.warnings]
        add_lists("! Title: Mine\n||pixels.example^")
        eventually(lambda: gateway.judge.offline(on_news("pixels.example")).verdict == "block")
        assert ["only 1 entry" in found.message for found in gateway.warnings] == [True]
        add_lists("! Title: Many\n" + "".join(f"||t{number}.example^\n" for number in range(100)))
        eventually(lambda: gateway.judge.offline(on_news("t99.example")).verdict == "block")
        assert gateway.warnings == []
        run("sources", "remove", "mine")
        eventually(lambda: gateway.judge.offline(on_news("pixels.example")).verdict == "limit")


def test_duckduckgo_lifts_no_filter_of_another_list(add_lists):
    rules = [{"rule": r"social\.example/pixel"}, {"rule": r"social\.example/", "action": "block-ctl-fb"}]
    social = {"trackers": {"social.example": {"owner": {"name": "Social"}, "default": "ignore", "rules": rules}}}
    add_lists(DUCKDUCKGO, json.dumps(social), "||social.example/tr/\n||pixels.example/player.js\n@@||swift.example/v2/")
    judge = offline_judge(Engine.load())
    cases = [
        ("social.example/tr/", "block"),
        ("social.example/%74r/", "block"),
        ("social.example/pixel", "block"),
        ("social.example/button", "limit"),
        ("pixels.example/player.js", "block"),
        ("swift.example/v1/finger2.js", "block"),
        ("swift.example/v2/finger2.js", "limit"),
    ]
    assert [(url, judge.offline(on_news(url)).verdict) for url, _ in cases] == cases


def test_a_directory_blocks_neither_a_public_suffix_nor_a_well_known_site(add_lists, run):
    domains = ["*.net.pl", "*.theguardian.com", "*.pixels.example"]
    add_lists(json.dumps([{"name": "Ads", "category": "ad", "domains": domains}]))
    assert offline_judge(Engine.load()).offline(on_news("bakery.net.pl/logo.js")).listing is None
    assert run("sources", "export", "--format", "adblock").stdout.splitlines()[1:] == ["||pixels.example^"]
