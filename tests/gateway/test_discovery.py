import asyncio
import gzip
import itertools
import time
from ipaddress import ip_network
from threading import Event

import pytest

from policyengine import Document, InputError
from policyengine.formats.p3p.references import lifetime, read_references
from policyengine.gateway import Request, fetching, site_cache
from policyengine.gateway.fetching import Fetcher, is_public
from tests.gateway.sites import BY_FOLDER, COMPACT, PATIENCE, POLICIES, RULES, WELL_KNOWN, Page, policy, ref, references

WARY = RULES + 'block "Silent" if third_party and no policy\n'
BLOCKING = references(ref("block"))


def zipped(text):
    return Page(gzip.compress(text.encode()), headers=(("Content-Encoding", "gzip"),))


def decide(gateway, url, method="GET", party="third"):
    return asyncio.run(gateway.decide(Request.to(url, method, party)))


def test_every_reference_file_of_the_corpus_is_read(corpus):
    documents = [Document.open(path) for path in sorted((corpus / "p3p-references").iterdir())]
    assert len(documents) == 52
    expired = 0
    for document in documents:
        found = read_references(document)
        assert len(found) == len(document.xml.findall(".//{*}POLICY-REF")) > 0
        try:
            assert lifetime(document) >= 86400
        except InputError as failure:
            expired += failure.diagnostics[0].code == "expired"
    assert expired == 1


def test_the_first_reference_that_applies_wins(gateway_with, origin):
    site = origin(
        {
            WELL_KNOWN: references(
                ref("block", "<INCLUDE>/shop/*</INCLUDE><EXCLUDE>/shop/*.png</EXCLUDE><METHOD>POST</METHOD>"),
                ref("limit", "<INCLUDE>/shop/*</INCLUDE><INCLUDE>/*?ad=*</INCLUDE>"),
                ref("accept"),
            )
        }
    )
    gateway = gateway_with()
    cases = [
        ("/shop/cart", "POST", "block"),
        ("/%73hop/cart", "post", "block"),
        ("/a/../shop/cart", "POST", "block"),
        ("/a/%2e%2E/shop/./cart", "POST", "block"),
        ("/a\\..\\shop/cart", "POST", "block"),
        ("/shop/../cart", "POST", "accept"),
        ("/shop/cart?back=/../..", "POST", "block"),
        ("/shop/cart", "GET", "limit"),
        ("/shop/a.png", "POST", "limit"),
        ("/x?ad=1", "GET", "limit"),
        ("", "GET", "accept"),
    ]
    assert [(path, method, decide(gateway, site.url + path, method).verdict) for path, method, _ in cases] == cases
    assert site.paths == [WELL_KNOWN, "/policies.xml"]


@pytest.mark.parametrize(
    "pages",
    [
        {"/": Page(headers=(("P3P", 'CP="NOI", policyref="/refs.xml"'),))},
        {"/": Page("<link rel=P3Pv1 href='refs.xml'>" + " " * 100_000)},
        {
            WELL_KNOWN: Page("<html>", headers=(("Content-Type", "text/html"),)),
            "/": '<LINK REL="p3pv1" HREF="/refs.xml">',
        },
        {WELL_KNOWN: Page(status=302, headers=(("Location", "/refs.xml"),))},
        {WELL_KNOWN: references(ref("one.xml")), "/w3c/one.xml": policy("block")},
        {WELL_KNOWN: references(ref("#block")).replace("</META>", POLICIES + "</META>")},
        {WELL_KNOWN: references(ref("/policies.xml"))},
        {WELL_KNOWN: references(ref("/policies.xml#misspelt"))},
        {WELL_KNOWN: zipped(BLOCKING), "/policies.xml": zipped(POLICIES)},
    ],
    ids=["header", "link", "catch-all", "redirect", "relative", "inline", "no name", "wrong name", "gzip"],
)
def test_ways_to_a_policy(gateway_with, origin, pages):
    site = origin({"/refs.xml": BLOCKING, **pages})
    assert decide(gateway_with(), site.url + "/private?token=1", party="first").reason == "It would ring you up"
    assert not any("private" in path for path in site.paths)
    assert not any("Cookie" in arrival.headers for arrival in site.arrivals)


ACCEPTING = references(ref("accept"))
BAD_ANSWERS = {
    "huge": {WELL_KNOWN: Page(lambda handler: itertools.repeat(b" " * 65536, 1000))},
    "padded": {WELL_KNOWN: ACCEPTING + " " * 200_000},
    "padded gzip": {WELL_KNOWN: zipped(ACCEPTING + " " * 200_000)},
    "false gzip": {WELL_KNOWN: zipped("")._replace(body=ACCEPTING)},
    "many patterns": {WELL_KNOWN: references(ref("accept", "<INCLUDE>*</INCLUDE>" * 2000))},
    "many cookies": {WELL_KNOWN: references(ref("accept", "<INCLUDE>*</INCLUDE>" + "<COOKIE-INCLUDE/>" * 51))},
    "many policies": {WELL_KNOWN: ACCEPTING, "/policies.xml": f"<POLICIES>{policy('accept') * 33}</POLICIES>"},
    "looping": {WELL_KNOWN: Page(status=302, headers=(("Location", WELL_KNOWN),))},
    "bad redirect": {WELL_KNOWN: Page(status=302, headers=(("Location", "http://[::"),))},
    "malformed": {WELL_KNOWN: ACCEPTING[:-3]},
    "entity": {WELL_KNOWN: '<!DOCTYPE META [<!ENTITY a "b">]>' + ACCEPTING},
    "expired": {WELL_KNOWN: references('<EXPIRY date="Fri, 09 Oct 2015 04:12:27 GMT"/>', ref("accept"))},
    "server error": {WELL_KNOWN: Page(ACCEPTING, 500)},
    "refers to itself": {WELL_KNOWN: references(ref(WELL_KNOWN))},
    "bad about": {WELL_KNOWN: references(ref("http://[::"))},
    "missing policy": {WELL_KNOWN: ACCEPTING, "/policies.xml": Page("", 404)},
    "empty policy": {WELL_KNOWN: ACCEPTING, "/policies.xml": '<POLICY name="accept"/>'},
    "wrong name": {WELL_KNOWN: ACCEPTING, "/policies.xml": policy("accept", "other")},
}


def assert_no_better_than_silence(gateway, site):
    assert decide(gateway, site.url).verdict == "block"
    asked = gateway.sites.lookups
    assert decide(gateway, site.url).verdict == "block"
    assert gateway.sites.lookups == asked, "the failure is remembered"


@pytest.mark.parametrize("name", BAD_ANSWERS)
def test_a_bad_answer_does_no_better_than_silence(gateway_with, origin, name, caplog):
    gateway = gateway_with(WARY)
    assert_no_better_than_silence(gateway, origin(BAD_ANSWERS[name]))
    assert decide(gateway, origin({WELL_KNOWN: ACCEPTING}).url).verdict == "accept"
    assert not caplog.records


@pytest.fixture
def release():
    """What a slow site waits for."""
    event = Event()
    yield event
    event.set()


@pytest.fixture(params=["stalled", "dripping"])
def slow_site(request, origin, release):
    """A site that would be accepted, but does not finish its answer until `release` is set."""

    def dripping(handler):
        yield ACCEPTING.encode()
        while not release.wait(0.02):
            yield b" "

    return origin({WELL_KNOWN: Page(dripping) if request.param == "dripping" else Page(ACCEPTING, held_until=release)})


def test_a_slow_site_is_given_up_on(gateway_with, slow_site, caplog):
    gateway = gateway_with(WARY, discovery_seconds=0.2)
    assert_no_better_than_silence(gateway, slow_site)
    assert not caplog.records


def test_a_slow_site_delays_no_other_request(gateway_with, origin, slow_site, release):
    gateway, quick_site = gateway_with(WARY), origin({WELL_KNOWN: ACCEPTING})

    async def both():
        slow = asyncio.create_task(gateway.decide(Request.to(slow_site.url, party="third")))
        assert (await gateway.decide(Request.to(quick_site.url, party="third"))).verdict == "accept"
        assert not slow.done()
        release.set()
        assert (await slow).verdict == "accept"

    asyncio.run(both())


def assert_gives_the_cause(gateway, site, cause):
    rulings = [decide(gateway, site.url + "/private?token=1", party=party) for party in ("first", "third")]
    assert [ruling.treatment for ruling in rulings] == ["signal", "limit"]
    assert [entry.reason for entry in gateway.logged()] == [ruling.reason for ruling in reversed(rulings)]
    for ruling in rulings:
        assert cause in ruling.reason
        assert not any(text in ruling.reason for text in ("declares nothing", "/", "token"))


def test_the_reason_and_the_log_say_that_a_site_was_slow(gateway_with, slow_site):
    assert_gives_the_cause(gateway_with(discovery_seconds=0.2), slow_site, "took too long")


@pytest.mark.parametrize(
    "name, cause",
    [
        ("looping", "redirects"),
        ("malformed", "file is broken"),
        ("expired", "has expired"),
        ("padded gzip", "limit of 128 KB"),
        ("false gzip", "not valid gzip"),
        ("bad redirect", "could not be reached"),
        ("missing policy", "answered 404"),
    ],
)
def test_the_reason_and_the_log_say_why_no_policy_was_read(gateway_with, origin, name, cause):
    assert_gives_the_cause(gateway_with(), origin(BAD_ANSWERS[name]), cause)


def test_a_misnamed_policy_is_given_as_the_cause(gateway_with, origin):
    assert "its file lacks" in decide(gateway_with(), origin(BAD_ANSWERS["wrong name"]).url).reason


def test_a_broken_policy_is_no_cause_for_a_path_that_it_does_not_cover(gateway_with, origin):
    gateway, site = gateway_with(), origin({WELL_KNOWN: BY_FOLDER, "/policies.xml": "<POLICIES"})
    assert "broken" in decide(gateway, site.url + "/block/").reason
    assert "declares nothing" in decide(gateway, site.url + "/other").reason


def test_check_explains_an_untrusted_certificate_and_a_missing_scheme(run, origin, certificate):
    site = origin(certificate=certificate)
    (untrusted,), (bare,) = (
        run("check", address, "--format", "json").objects[0]["diagnostics"]
        for address in (site.url, f"localhost:{site.server_port}")
    )
    assert "signed certificate" in untrusted["message"]
    assert "SSL_CERT_FILE" in untrusted["hint"]
    assert f"http://localhost:{site.server_port}" in bare["hint"]


def test_concurrent_requests_share_one_lookup_which_outlives_any_of_them(gateway_with, origin, release):
    gateway, site = gateway_with(), origin({WELL_KNOWN: Page(BLOCKING, held_until=release)})

    async def crowd():
        quitter, *rest = (asyncio.create_task(gateway.decide(Request.to(f"{site.url}/{n}"))) for n in range(20))
        while not site.arrivals:
            await asyncio.sleep(0.01)
        quitter.cancel()
        release.set()
        return {ruling.verdict for ruling in await asyncio.gather(*rest)}

    assert asyncio.run(crowd()) == {"block"}
    assert site.paths.count(WELL_KNOWN) == 1


def test_expiry_and_a_failed_refresh(gateway_with, origin):
    gateway, site = gateway_with(), origin({WELL_KNOWN: references('<EXPIRY max-age="500"/>', ref("block"))})

    def after_expiry(pages):
        site.pages.update(pages)
        gateway.sites.last_known(site.url).expires = 0
        return decide(gateway, site.url, party="first")

    assert decide(gateway, site.url).verdict == "block"
    assert 86_000 < gateway.sites.last_known(site.url).expires - time.monotonic() <= 86_400
    assert after_expiry({WELL_KNOWN: Page("", 503)}).verdict == "block"
    assert after_expiry({WELL_KNOWN: ACCEPTING, "/policies.xml": "<POLICIES"}).verdict == "block"
    assert after_expiry({"/policies.xml": POLICIES}).treatment == "pass"
    assert after_expiry({WELL_KNOWN: Page("", 404)}).basis == "silence"


@pytest.mark.parametrize(
    "expiry, seconds",
    [
        ('<EXPIRY max-age="0"/>', 86_400),
        ('<EXPIRY max-age="200000"/><EXPIRY max-age="100000"/>', 200_000),
        ('<EXPIRY max-age="200000"/><EXPIRY date="Fri, 09 Oct 2015 04:12:27 GMT"/>', 200_000),
    ],
)
def test_the_first_expiry_counts_and_a_relative_one_is_at_least_a_day(expiry, seconds):
    assert lifetime(Document(references(expiry, ref("block")).encode())) == seconds


def test_the_cache_is_bounded(gateway_with, origin, monkeypatch):
    monkeypatch.setattr(site_cache, "MOST_SITES", 5)
    gateway = gateway_with()
    for number in range(20):
        decide(gateway, f"host{number}.example")
    assert len(gateway.sites) == 5
    monkeypatch.setattr(site_cache, "MOST_BYTES", len(POLICIES + BLOCKING))
    first, second = origin({WELL_KNOWN: BLOCKING}), origin({WELL_KNOWN: BLOCKING})
    assert decide(gateway, first.url).verdict == decide(gateway, second.url).verdict == "block"
    assert gateway.sites.last_known(first.url) is None


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "::",
        "fd00::1",
        "fe80::1",
        "fec0::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert all(map(is_public, ["1.2.3.4", "2a00::1", "64:ff9b::102:304"]))


@pytest.fixture
def public_loopback(monkeypatch):
    """Our own server at 127.0.0.2 stands for a public site."""
    monkeypatch.setattr(fetching, "is_public", lambda address: address == "127.0.0.2")


@pytest.mark.parametrize("way", ["redirect", "about", "header", "link", "noticed"])
@pytest.mark.parametrize("host", ["127.0.0.1", "inside.example", "[::ffff:127.0.0.1]", "file"])
def test_a_public_site_cannot_steer_discovery_inside(gateway_with, origin, public_loopback, write, way, host):
    inside = origin({"/x": BLOCKING.replace("</META>", POLICIES + "</META>")})
    target = write("x", inside.pages["/x"]).as_uri() if host == "file" else f"http://{host}:{inside.server_port}/x"
    pages = {
        "redirect": {WELL_KNOWN: Page(status=307, headers=(("Location", target),))},
        "about": {WELL_KNOWN: references(ref(target))},
        "header": {"/": Page(headers=(("P3P", f'policyref="{target}"'),))},
        "link": {"/": f'<link rel="P3Pv1" href="{target}">'},
    }
    site = origin(pages.get(way), address="127.0.0.2")
    gateway = gateway_with(names={"inside.example": ["127.0.0.1"]})
    ruling = decide(gateway, site.url)
    if way == "noticed":
        assert gateway.learn(Request.to(site.url), None, f'policyref="{target}"')
        ruling = decide(gateway, site.url)
    assert ruling.basis == "silence"
    assert [fault.code for fault in gateway.sites.last_known(site.url).faults] == ["refused-address"]
    assert inside.paths == []


def test_a_name_with_a_public_address_is_only_reached_there(gateway_with, origin, public_loopback):
    inside = origin({WELL_KNOWN: BLOCKING})
    gateway = gateway_with(names={"both.example": ["127.0.0.1", "127.0.0.2"]})
    assert decide(gateway, f"http://both.example:{inside.server_port}/").basis == "silence"
    assert inside.paths == []


def test_only_allowed_networks_are_reached(origin):
    site = origin()

    async def get(*networks):
        deadline = asyncio.get_running_loop().time() + PATIENCE
        return await Fetcher(list(map(ip_network, networks))).get(site.url, local=True, most=99, deadline=deadline)

    with pytest.raises(InputError, match="private or local"):
        asyncio.run(get("127.0.0.2/32"))
    assert site.paths == []
    assert asyncio.run(get("127.0.0.1/32")).body == b"hello"


def test_check_url(run, origin, rules, write):
    site, broken = origin({WELL_KNOWN: BY_FOLDER}), origin(BAD_ANSWERS["malformed"])
    site.pages["/compact"] = Page(headers=(("P3P", COMPACT["block"]),))
    site.pages["/linked"] = '<link rel="P3Pv1" href="/refs.xml">'
    site.pages["/refs.xml"] = ACCEPTING
    urls = [site.url + path for path in ("/accept/", "/limit/a", "/block/", "/compact", "/linked", "/silent")]
    result = run("check", *urls, broken.url, "--rules", rules, "--format", "json")
    assert [it["verdict"] for it in result.objects[:5]] == ["accept", "limit", "block", "block", "accept"]
    assert [it["source"] for it in result.objects[:6]] == urls
    assert [it["diagnostics"][0]["code"] for it in result.objects[5:]] == ["no-declaration", "syntax"]
    assert run("check", urls[1], "--rules", rules).exit_code == 3
    assert run("check", urls[0], "--rules", write("host.rules", 'block if host in ["127.0.0.1"]')).exit_code == 1


def test_naming_a_missing_policy_does_no_better_than_silence(gateway_with, origin):
    site = origin({WELL_KNOWN: references(ref("/kind.xml#missing")), "/kind.xml": policy("accept")})
    assert decide(gateway_with(), site.url + "/", party="first").treatment == "signal"


@pytest.mark.parametrize("rules, status", [("balanced", 3), ("strict", 1)])
def test_check_gives_a_silent_third_party_the_proxys_verdict(run, origin, gateway_with, rules, status):
    url = origin().url + "/cat.png"
    ruling = decide(gateway_with(f"import {rules}"), url)
    result = run("check", url, "--third-party", "--rules", rules, "--format", "json")
    assert (result.exit_code, result.objects[0]["source"]) == (status, url)
    assert (result.objects[0]["verdict"], result.objects[0]["reason"]) == (ruling.verdict, ruling.reason)


def test_check_believes_a_third_party_unless_it_is_listed(run, origin, rules, add_lists):
    site = origin({WELL_KNOWN: BY_FOLDER})

    def checked():
        return run("check", site.url + "/accept/", "--third-party", "--rules", rules, "--format", "json").objects[0]

    assert (checked()["verdict"], checked()["origin"]) == ("accept", "declared")
    site.arrivals.clear()
    add_lists("||127.0.0.1^")
    assert (checked()["verdict"], checked()["origin"], site.paths) == ("block", "listed", [])
