"""Activity in a browser: what it says of a host is so now, and a click does one thing."""

import re
import time

import pytest

from policyengine.gateway import Request, updating
from policyengine.model.diagnostics import error
from policyengine.profile import LogEntry
from policyengine.proxy.block_page import block_page
from tests.web.browsing import RULES, visit

ADS = "sync.adnet.example"


def choice(tab, verdict, host):
    return tab.get_by_role("button", name=f"Always {verdict} {host}", exact=True)


def put_in_force(gateway, rules):
    gateway.rules_path.write_text(rules)
    gateway.refresh()


@pytest.mark.parametrize("rules", ['accept prompt "May it?" if third_party\n', RULES])
def test_a_double_click_chooses_once(served, rules, tab, expect):
    put_in_force(served.gateway, rules)
    visit(served.gateway, "b.example", "a.example")
    tab.goto(served.url)
    choice(tab, "accept", "a.example").dblclick(delay=200)
    expect(choice(tab, "accept", "a.example")).to_be_enabled()
    tab.reload()
    assert served.profile.choices() == {"a.example": "accept"}


def test_undo_leaves_a_newer_choice_from_another_tab(served, tab, expect):
    visit(served.gateway, ADS)
    tab.route(re.compile("unless="), lambda route: route.fulfill(body=""))
    tab.goto(served.url)
    choice(tab, "accept", ADS).click()
    expect(tab.locator("#undo")).to_be_visible()
    served.gateway.choose(ADS, "block")
    tab.locator("#undo").click()
    expect(tab.locator("#notice")).to_contain_text("Not done")
    expect(choice(tab, "block", ADS)).to_have_attribute("aria-pressed", "true")
    assert served.profile.choices() == {ADS: "block"}


def test_it_follows_what_happens_and_drops_a_notice_that_no_longer_holds(served, tab, expect):
    tab.goto(served.url)
    visit(served.gateway, ADS)
    tab.locator("#hosts summary").click()
    choice(tab, "accept", ADS).click()
    expect(tab.locator("#notice")).to_contain_text("You will always accept")
    visit(served.gateway, "new.example")
    expect(tab.locator("#hosts")).to_contain_text("new.example")
    expect(tab.locator(".picture")).to_be_visible()
    expect(tab.locator("#undo")).to_be_visible()
    served.gateway.choose(ADS, "limit")
    expect(tab.locator("#notice")).to_be_empty()


def test_a_choice_that_was_removed_is_not_said_to_hold(served, tab, expect):
    served.gateway.choose(ADS, "accept")
    visit(served.gateway, ADS)
    served.gateway.choose(ADS, None)
    tab.goto(served.url)
    expect(tab.locator("#hosts summary")).to_contain_text("You have since removed your choice")
    expect(tab.locator("#hosts")).not_to_contain_text("You chose")


@pytest.mark.parametrize("restart", [False, True])
def test_a_host_waits_only_while_a_rule_asks(serve, restart, write, tab, expect):
    rules = str(write("asking.rules", 'block "Not now" prompt "May it count you?" if third_party\n'))
    served = serve(rules)
    visit(served.gateway, ADS)
    served.gateway.sync()
    served = serve(rules) if restart else served
    tab.goto(served.url)
    expect(tab.locator("#waiting summary")).to_contain_text("May it count you?")
    put_in_force(served.gateway, "import balanced\n")
    expect(tab.locator("#filters")).to_contain_text("Waiting 0")
    expect(tab.locator("#hosts summary")).to_contain_text("no longer asks")


def test_a_host_that_was_seen_both_ways_says_so(served, tab, expect):
    visit(served.gateway, "both.example")
    visit(served.gateway, "both.example", party="first")
    tab.goto(served.url + "?host=both.example")
    expect(tab.locator("main .card")).to_contain_text("both as a third party and not")
    expect(tab.locator("main")).not_to_contain_text("Not seen as a third party")


def test_a_limited_host_says_what_was_removed(served, tab, expect):
    request = Request.to("cdn.other.example", party="third", page="news.example")
    visit(served.gateway, request.host, page="news.example")
    sent = {"cookie": "id=1", "referer": "https://news.example/story", "accept": "*/*"}
    served.gateway.header_changes(request, served.gateway.known(request), sent)
    tab.goto(served.url)
    expect(tab.locator(".removed")).to_contain_text("removed or shortened: cookie, referer.")


def test_a_rule_leads_to_its_line_or_says_that_it_is_gone(served, tab, expect):
    visit(served.gateway, "pixel.wellness.example")
    put_in_force(served.gateway, 'block if host is "other.example"\n' + RULES)
    tab.goto(served.url + "?host=pixel.wellness.example")
    tab.get_by_role("link", name="rule 2").first.click()
    editor = tab.get_by_role("textbox", name="Rules")
    expect(editor).to_be_focused()
    assert editor.evaluate("it => it.value.slice(it.selectionStart)").startswith('block "Health data')
    tab.goto(served.url + "rules?rule=4")
    expect(tab.locator("#cited")).to_contain_text('block "Sensitive data goes to other companies')
    put_in_force(served.gateway, "import balanced\n")
    tab.goto(served.url + "?host=pixel.wellness.example")
    expect(tab.locator("main .card")).to_contain_text("a rule that has since been changed or removed")


def test_searches_take_ports_addresses_and_names_as_people_write_them(served, tab, expect):
    visit(served.gateway, "bücher.example", "shop.example:8443", "[2001:db8::1]")
    searches = {
        "bücher.example": ["BÜCH", "xn--bcher", "https://bücher.example/a"],
        "shop.example": ["shop.example:8443", "shop.example?q=1", "https://shop.", "shop.example/a b"],
        "2001:db8::1": ["[2001:db8::1]:443", "2001:DB8:0::1", "2001:db8"],
    }
    for name, texts in searches.items():
        for text in texts:
            tab.goto(f"{served.url}?q={text}")
            expect(tab.locator("#hosts .name b")).to_have_text([name])


def test_hosts_are_grouped_by_site_and_can_be_allowed_on_one(served, tab, expect, monkeypatch):
    monkeypatch.setattr(served.gateway, "owner_of", lambda host: "AdNet Ltd" if host == ADS else "")
    visit(served.gateway, ADS, "cdn.fonts.example", page="www.news.example")
    visit(served.gateway, ADS, page="shop.example")
    tab.goto(served.url)
    expect(tab.locator("#hosts h3")).to_have_text(["On shop.example", "On news.example"])
    news = tab.locator("#hosts section", has_text="On news.example")
    expect(news.locator("summary")).to_contain_text(["cdn.fonts.example", "AdNet Ltd"])
    news.get_by_role("button", name=f"Allow on this site: {ADS}").click()
    expect(tab.locator("#notice")).to_contain_text(f"You will accept {ADS} on news.example")
    assert [visit(served.gateway, ADS, page=page) for page in ("news.example", "shop.example")] == [
        ["accept"],
        ["block"],
    ]
    tab.locator("#undo").click()
    expect(news.locator("summary .badge")).to_have_text(["block", "accept"], ignore_case=True)
    assert served.profile.site_choices() == {}


def test_a_first_visit_offers_to_fetch_the_lists_and_tells_how_it_went(served, tab, expect, monkeypatch, write):
    attempts = []

    async def update_lists(names, fetcher):
        attempts.append(names)
        if len(attempts) == 1:
            return [], [error("unreachable", "the server could not be reached")]
        hosts = "".join(f"0.0.0.0 t{number}.example\n" for number in range(100))
        return [await updating.add_list(str(write("hosts.txt", hosts)), fetcher)], []

    monkeypatch.setattr(updating, "update_lists", update_lists)
    tab.goto(served.url)
    expect(tab.locator("#setup")).to_contain_text("policyengine proxy")
    assert not attempts
    tab.get_by_role("button", name="Fetch the lists").click()
    expect(tab.locator("#banners")).to_contain_text("could not be reached")
    tab.get_by_role("button", name="Fetch the lists").click()
    expect(tab.locator("#banners")).to_have_text("")
    assert served.gateway.lists


def test_a_choice_for_one_site_is_not_said_to_be_removed(served, tab, expect):
    served.gateway.choose(ADS, "accept", "news.example")
    visit(served.gateway, ADS, page="news.example")
    tab.goto(f"{served.url}?host={ADS}")
    expect(tab.locator("#sites li")).to_contain_text("accept on news.example")
    expect(tab.locator("main")).not_to_contain_text("removed")


def test_news_leaves_the_keyboards_focus_where_it_was(served, tab, expect):
    visit(served.gateway, ADS)
    tab.goto(served.url)
    (row := tab.locator("summary", has_text=ADS)).focus()
    visit(served.gateway, "new.example")
    expect(tab.locator("#hosts")).to_contain_text("new.example")
    expect(row).to_be_focused()


def test_the_block_page_fits_a_phone_and_has_its_link_in_sight(served, tab, expect):
    served.gateway.choose(host := "a-very-long-name-of-a-host.example", "block")
    for name in (host, ADS):
        visit(served.gateway, name)
        page = block_page(served.gateway.known(Request.to(name, party="third")), served.gateway.page_address)
        tab.set_viewport_size({"width": 340, "height": 500})
        tab.set_content(page.decode())
        expect(tab.get_by_role("link", name="Choose for this host")).to_be_in_viewport()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.mark.parametrize(("first", "then"), [("block", "accept"), ("accept", "block"), ("limit", "accept")])
def test_a_filter_gives_an_old_decision_its_own_time_and_says_what_came_since(served, tab, expect, first, then):
    old = LogEntry(time=time.time() - 330, host="a.example", third_party=False, verdict=first, reason="Old")
    served.profile.log([old, old._replace(time=time.time(), verdict=then, reason="New")])
    tab.goto(f"{served.url}?only={first}")
    row = tab.locator("#hosts summary")
    expect(row.locator(".when")).to_have_text("5 min ago")
    expect(row).to_contain_text(f"It has since been {then}ed (just now).")
    expect(row).not_to_contain_text("earlier")
    tab.goto(served.url)
    expect(row.locator(".when")).to_have_text("just now")
    expect(row).not_to_contain_text("since")
    if first == "block":
        tab.goto(served.url + "?host=a.example&block=gone")
        expect(tab.locator(".heading")).to_contain_text("Decided 5 min ago. It has since been accepted")
