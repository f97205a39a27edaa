"""A browser whose proxy is `policyengine proxy`."""

import json
import re
from contextlib import ExitStack

import pytest

from policyengine.profile import Profile
from tests.gateway.sites import BY_FOLDER, RULES, WELL_KNOWN, Origin, Page, write_certificate
from tests.proxy.programs import COMMAND, PATIENT, eventually, free_port, program, running
from tests.web.test_survey import answer

# Blocked unasked, so that the proxy looks up no name that the browser may want for itself.
ONLY_LOOPBACK = 'block if host not in ["127.0.0.1", "127.0.0.2", "127.0.0.3"]\n'


def html(text):
    return Page(text, headers=(("Content-Type", "text/html"),))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def site_with(stack):
    def site_with(pages, **more):
        site = stack.enter_context(Origin(pages, **more))
        stack.callback(site.shutdown)
        return site

    return site_with


@pytest.fixture
def proxied(browser, stack, home):
    """Starts the proxy under saved rules, and gives a tab that shows its page."""

    def proxied(rules, *options):
        program("mitmdump")
        home.mkdir(exist_ok=True)
        (home / "my.rules").write_text(ONLY_LOOPBACK + rules)
        port = free_port()
        proxy = stack.enter_context(running([COMMAND, "proxy", "--port", port, *PATIENT, *options], port))
        address = eventually(lambda: re.search(r"Your page: (\S+)", proxy.said()))[1]
        assert "Using your saved rules" in proxy.said()
        # Chromium would otherwise go round the proxy for loopback, where both the site and the page are.
        through = {"server": f"http://127.0.0.1:{port}", "bypass": "<-loopback>"}
        tab = stack.enter_context(browser.new_context(proxy=through, ignore_https_errors=True)).new_page()
        tab.goto(address)
        return tab

    return proxied


def test_from_an_https_block_page_through_accept_and_back_to_the_site(proxied, site_with, expect, tmp_path, home):
    certificate = write_certificate(tmp_path / "origin.pem")
    site = site_with({WELL_KNOWN: BY_FOLDER, "/block/shop": html("Welcome")}, certificate=certificate)
    tab = proxied(RULES, "--set", f"ssl_verify_upstream_trusted_ca={certificate}")
    secret = tab.url.split("/")[3]
    expect(tab.locator("#setup")).to_contain_text(re.compile(r"proxy to 127\.0\.0\.1:\d+"))
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the certificate").click()
    assert download.value.path().read_text() == (home / "mitmproxy/mitmproxy-ca-cert.pem").read_text()

    blocked = tab.goto(site.url + "/block/shop")
    assert blocked.status == 403
    # Playwright has no certificate from a stock Firefox.
    if tab.context.browser.browser_type.name == "chromium":
        assert blocked.security_details()["issuer"] == "mitmproxy"
    expect(tab.locator("main")).to_contain_text("It would ring you up")
    assert secret not in blocked.text() + str(blocked.all_headers())
    assert "/block/shop" not in site.paths

    tab.get_by_role("link", name="Choose for this host").click()
    expect(tab.locator(".headline").first).to_have_text("It would ring you up")
    tab.get_by_role("button", name="Always accept 127.0.0.1").click()
    expect(tab.locator("#notice")).to_contain_text("You will always accept")
    tab.get_by_role("button", name="Back to the site").click()
    expect(tab.locator("body")).to_have_text("Welcome")
    assert tab.url == site.url + "/block/shop"
    assert not any(secret in str(arrival.headers) for arrival in site.arrivals)


def test_a_blocked_frame_puts_its_rules_question_and_can_be_allowed_on_its_site(proxied, site_with, expect, tmp_path):
    certificate = write_certificate(tmp_path / "origin.pem")
    player = site_with({"/play": html("A film")}, certificate=certificate, address="127.0.0.2")
    site = site_with({"/": html(f'<iframe src="{player.url}/play" height="500"></iframe>')}, certificate=certificate)
    rules = 'block "No frames" prompt "Show this frame?" if third_party\n'
    tab = proxied(rules, "--set", f"ssl_verify_upstream_trusted_ca={certificate}")
    tab.goto(site.url)
    frame = tab.frame_locator("iframe")
    expect(frame.locator("main")).to_contain_text("Show this frame?")
    link = frame.get_by_role("link", name="Choose for this host")
    if tab.context.browser.browser_type.name == "firefox":
        # Playwright's clicks and keys do not reach this frame in Firefox, although a real mouse does.
        tab.goto(link.get_attribute("href"))
    else:
        link.click()
    tab.get_by_role("button", name="Allow on this site").click()
    expect(tab.locator("#notice")).to_contain_text("You will accept 127.0.0.2 on 127.0.0.1")
    if tab.context.browser.browser_type.name == "firefox":
        pytest.xfail("Firefox goes back to the site as it was left, and does not ask for the frame again")
    tab.get_by_role("button", name="Back to the site").click()
    expect(frame.locator("body")).to_have_text("A film")


def test_a_use_that_was_allowed_in_the_survey_passes_without_a_prompt(proxied, site_with, expect, write):
    makers = {"127.0.0.2": "energy_use", "127.0.0.3": "sleep"}
    for host, datum in makers.items():
        use = {"data": [datum], "purposes": ["personalization"], "recipients": ["ours"], "retention": "30 days"}
        file = write(f"makers/{host}.json", json.dumps({"hosts": [host], "device": "smart_lock", "statements": [use]}))
    allowed, unasked = (site_with({}, address=host) for host in makers)
    site = site_with({"/": html(f'<img src="{allowed.url}/a.png"><img src="{unasked.url}/a.png">')})
    answer(Profile(), "energy_use", "personalization", "deny")
    tab = proxied("import balanced\n", "--declarations", file.parent)
    page = tab.url

    tab.goto(page + "survey")
    tab.locator("#answers li", has_text="energy").get_by_role("link", name="Change").click()
    tab.get_by_role("radio", name="allow").check()
    tab.get_by_role("button", name="Save").click()
    tab.get_by_role("link", name="try the rules so far").click()
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator("#notice")).to_contain_text("Saved, and in force")

    tab.goto(site.url)
    assert "Sec-GPC" not in allowed.headers_at("/a.png")
    tab.goto(page)
    expect(tab.locator("#hosts li summary", has_text="127.0.0.2").locator(".badge")).to_have_text("accept")
    expect(tab.locator("#waiting .name b")).to_have_text(["127.0.0.3"])
