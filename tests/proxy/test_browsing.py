"""Chromium, trusting the proxy's certificate, on a site with a tracker, a CDN, a video's frame and a sign-in."""

import json
import os
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

import pytest

from policyengine.profile import Profile
from tests.gateway.sites import Page
from tests.proxy.programs import COMMAND, PATIENT, eventually, free_port, program, running

HTML = ("Content-Type", "text/html")
COOKIE = ("Set-Cookie", "me=1; Secure; SameSite=None; Path=/")
ENTITIES = [
    {"name": "Pixels", "category": "ad", "domains": ["127.0.0.2"]},
    {"name": "Swift", "category": "cdn", "domains": ["127.0.0.3"]},
    {"name": "Clips", "category": "video", "domains": ["127.0.0.4"]},
]


class Web:
    def __init__(self, origin, certificate):
        sites = [origin(certificate=certificate, address=f"127.0.0.{number}") for number in range(1, 6)]
        self.news, self.tracker, self.cdn, self.video, self.accounts = sites
        back = quote(f"{self.news.url}/welcome")
        story = f"""<!doctype html><link rel="stylesheet" href="{self.cdn.url}/style.css"><h1>Story</h1>
            <script src="{self.cdn.url}/app.js"></script><script src="{self.tracker.url}/tag.js"></script>
            <img src="{self.tracker.url}/pixel.gif?em=me"><img src="{self.video.url}/collect?cid=123">
            <iframe src="{self.tracker.url}/sync"></iframe><iframe id="video" src="{self.video.url}/embed/1"></iframe>
            <script>navigator.sendBeacon("{self.tracker.url}/beacon", "me")</script>
            <a href="{self.accounts.url}/login?back={back}">Sign in</a>"""
        self.news.pages["/story?page=1"] = Page(story, headers=(HTML, ("Referrer-Policy", "unsafe-url")))
        self.news.pages["/welcome"] = Page("Welcome back", headers=(HTML,))
        self.cdn.pages["/style.css"] = Page(
            "h1 { color: rgb(1, 2, 3) }", headers=(("Content-Type", "text/css"), COOKIE)
        )
        self.cdn.pages["/app.js"] = Page("document.title = 'Running'", headers=(("Content-Type", "text/javascript"),))
        self.video.pages["/home"] = Page("Clips", headers=(HTML, COOKIE))
        self.video.pages["/embed/1"] = Page(self._player, headers=(HTML,))
        self.video.pages["/stream"] = Page("Playing")
        self.accounts.pages[f"/login?back={back}"] = Page(status=302, headers=(COOKIE, ("Location", "/form")))
        self.accounts.pages["/form"] = Page(
            '<form method="post" action="/done"><button>Go on</button>', headers=(HTML,)
        )
        self.accounts.pages["/done"] = Page(status=303, headers=(("Location", f"{self.news.url}/welcome"),))

    @staticmethod
    def _player(handler):
        """As real players do, it refuses a request with no referrer."""
        script = "fetch('/stream').then(it => it.text()).then(text => document.body.textContent = text)"
        return [f"<body><script>{script}</script>".encode() if handler.headers["Referer"] else b"Refused"]


@pytest.fixture
def web(origin, certificate, add_lists):
    add_lists(json.dumps(ENTITIES), "! Title: Paths\n/collect?cid=")
    return Web(origin, certificate)


@pytest.fixture
def browsing(home, tmp_path, certificate, write):
    program("mitmdump")
    chromium, certutil = program("chromium"), program("certutil")
    from playwright.sync_api import sync_playwright

    @contextmanager
    def start(preset):
        # Blocked unasked, so that the proxy looks up no name that Chromium may want for itself.
        rules, port = write("my.rules", f'block if host not in ["127.0.0.*"]\nimport {preset}'), free_port()
        command = [COMMAND, "proxy", "--port", port, "--rules", rules, *PATIENT]
        with running([*command, "--set", f"ssl_verify_upstream_trusted_ca={certificate}"], port) as proxy:
            eventually(lambda: "For HTTPS, trust" in proxy.said())
            (store := tmp_path / ".pki/nssdb").mkdir(parents=True)
            authority = home / "mitmproxy/mitmproxy-ca-cert.pem"
            subprocess.run([certutil, "-d", f"sql:{store}", "-N", "--empty-password"], check=True)
            subprocess.run([certutil, "-d", f"sql:{store}", "-A", "-t", "C,,", "-n", "ca", "-i", authority], check=True)
            with sync_playwright() as playwright:
                # Were Chromium to withhold third parties' cookies itself, the proxy would have nothing to do.
                write("chromium/Default/Preferences", json.dumps({"profile": {"cookie_controls_mode": 0}}))
                write("chromium/First Run", "")
                context = playwright.chromium.launch_persistent_context(
                    tmp_path / "chromium",
                    executable_path=chromium,
                    args=[
                        "--disable-background-networking",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                    ],
                    env=os.environ | {"HOME": str(tmp_path)},
                    proxy={"server": f"http://127.0.0.1:{port}", "bypass": "<-loopback>"},
                )
                yield context.new_page()
                context.close()

    return start


def test_the_page_works_and_the_tracker_gets_nothing(web, browsing):
    from playwright.sync_api import expect

    with browsing("balanced") as tab:
        tab.goto(web.video.url + "/home")
        tab.goto(web.news.url + "/story?page=1&fbclid=me")
        expect(tab.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        expect(tab).to_have_title("Running")
        expect(tab.frame_locator("#video").locator("body")).to_have_text("Playing")
        assert web.video.headers_at("/embed/1")["Referer"] == web.news.url + "/"
        assert [web.video.headers_at(path)["Cookie"] for path in ("/embed/1", "/stream")] == [None, None]
        assert (bool(tab.context.cookies(web.video.url)), tab.context.cookies(web.cdn.url)) == (True, [])

        tab.get_by_role("link", name="Sign in").click()
        tab.get_by_role("button").click()
        expect(tab.locator("body")).to_have_text("Welcome back")
        assert "me=1" in web.accounts.headers_at("/done")["Cookie"]
    assert web.tracker.arrivals == []
    assert not any("cid" in path for path in web.video.paths)
    assert not any("fbclid" in str(arrival.headers) for arrival in web.cdn.arrivals + web.video.arrivals)


def test_strict_leaves_a_page_its_styles(web, browsing):
    from playwright.sync_api import expect

    with browsing("strict") as tab:
        tab.goto(web.news.url + "/story?page=1")
        expect(tab.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    assert (web.tracker.arrivals, "/app.js" in web.cdn.paths) == ([], False)


def test_a_frame_that_is_allowed_on_one_site_has_its_cookies_there(web, browsing):
    from playwright.sync_api import expect

    Profile().set_choice("127.0.0.4", "accept", site="127.0.0.1")
    web.accounts.pages["/blog"] = Page(f'<iframe src="{web.video.url}/embed/2"></iframe>', headers=(HTML,))
    web.video.pages["/embed/2"] = web.video.pages["/embed/1"]
    with browsing("balanced") as tab:
        tab.goto(web.video.url + "/home")
        for address, frame, has_cookie in (
            (web.news.url + "/story?page=1", "#video", True),
            (web.accounts.url + "/blog", "iframe", False),
        ):
            tab.goto(address)
            expect(tab.frame_locator(frame).locator("body")).to_have_text("Playing")
            assert bool(web.video.headers_at("/stream")["Cookie"]) == has_cookie
