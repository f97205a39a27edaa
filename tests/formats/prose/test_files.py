"""Pages, Markdown, text and PDF; what is refused; and texts made to be slow."""

import gzip
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from policyengine import InputError, read
from policyengine.formats.prose import pdf, reading
from tests.formats.prose.texts import pdf_of, policy_in, spelt

FIRST = "When you open an account with our little gardening service, we collect your email address and your phone number to prevent fraud."
LEAD, ITEMS = "We share your device ID with:", ["advertising partners", "law enforcement"]
STATEMENTS = [
    "email phone | security | ours",
    "device_id | advertising | advertisers",
    "device_id | legal_actions | authorities",
]
LINES = ["PRIVACY POLICY", "", *textwrap.wrap(FIRST, 75), "", LEAD, *(f"- {item}" for item in ITEMS)]
BODY = f"<h1>Privacy Policy</h1><p>{FIRST}</p><p>{LEAD}</p><ul>{''.join(f'<li>{item}' for item in ITEMS)}</ul>"
SAVED = {
    "p.txt": "\n".join(LINES),
    "windows.txt": "\r\n".join(LINES).encode("utf-16"),
    "converted.md": "\n\n".join(LINES),
    "p.md": "# " + "\n".join(LINES),
    "p.html": f"<!DOCTYPE html><title>Acme</title>{BODY}",
    "p.php": f"<html><table><tr><td>Home<td>{BODY}<tr><td><td></table>",
    "breaks.htm": "<br>".join(LINES),
    "p.pdf": pdf_of([[*LINES[:3], "1"], LINES[3:]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_kind_of_file_gives_the_same_statements(write, name):
    [policy] = read(write(name, SAVED[name]))
    assert (policy.format, policy.origin) == ("prose", "prose")
    assert spelt(policy) == STATEMENTS
    assert policy.statements[0].quotes == (FIRST,)


def test_a_negation_survives_a_page_that_is_not_utf_8():
    page = f"{BODY}<p>We don’t sell your gender.</p>".encode("cp1252")
    assert spelt(policy_in(page, "p.html")) == STATEMENTS


BANNER = "We use cookies for advertising and to analyze all of the traffic on this site."


@pytest.mark.parametrize(
    "furniture",
    [
        f"<nav>{BANNER}</nav>",
        f"<footer><p>{BANNER}</footer>",
        f'<div class="site-footer">{BANNER}</div>',
        f'<div id="cookieBanner">{BANNER}</div>',
        f'<div role="dialog">{BANNER}</div>',
        f"<div><p>{BANNER}</p><div><button>Accept all</button></div></div>",
        f'<p>{BANNER} By clicking "Accept", you agree to these cookies.</p>',
        f"<script>{BANNER}</script><!-- {BANNER} -->",
        '<a href="#cookies">How we use cookies for advertising</a>',
    ],
)
def test_what_surrounds_a_policy_gives_no_statement(furniture):
    assert spelt(policy_in(f"<html><body>{furniture}<div>{BODY}</div>{furniture}", "p.html")) == STATEMENTS


@pytest.mark.parametrize(
    "wrapper", ['<div class="page has-sidebar">{}</div>', '<section id="cookies">{}</section>', "<nav>{}"]
)
def test_a_policy_is_not_mistaken_for_what_surrounds_it(wrapper):
    assert spelt(policy_in("<html><body>" + wrapper.format(BODY), "p.html")) == STATEMENTS


TERMS = "# Terms of Use\n\n" + "You agree to pay for the plants that you order from this shop. " * 30
REFUSED = {
    "german.md": (
        "# Datenschutz\n\n" + "Wir speichern Ihre Adresse und geben sie niemals an andere Firmen weiter. " * 3,
        "not-english",
    ),
    "french.html": (
        "<html><p>Nous utilisons des cookies pour la publicité et pour mesurer notre audience.",
        "not-english",
    ),
    "recipe.txt": ("Put the flour and the butter in a bowl, and rub them with your fingers. " * 3, "unrecognised"),
    "terms.md": (TERMS + "We collect your email address. See the privacy policy.", "unrecognised"),
    "scripted.html": ("<!DOCTYPE html><title>Privacy Policy</title><div id=root></div>", "unrecognised"),
    "scan.pdf": (pdf_of([[]]), "no-text"),
    "cut.pdf": (b"%PDF-1.4\n1 0 obj", "syntax"),
    "book.pdf": (pdf_of([[]] * (pdf.MAX_PAGES + 1)), "too-large"),
    "long.txt": ("privacy " * (reading.MAX_CHARACTERS // 7), "too-large"),
    "deep.html": ("<html>" + "<div>" * 3000 + BODY, "too-deep"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_other_text_is_refused_with_its_cause(write, name):
    content, code = REFUSED[name]
    with pytest.raises(InputError) as failure:
        read(write(name, content))
    assert [fault.code for fault in failure.value.diagnostics] == [code]


def test_in_a_folder_prose_is_counted_unless_it_is_asked_for(run, write, examples):
    folder = write("app/PRIVACY.md", (examples / "prose/larkspur-new.md").read_text()).parent
    write("app/README.md", "# App\n\n" + "This is the app that we make for you. " * 20 + "See our privacy policy.")
    write("app/app.yaml", "statements: [{data: []}]")
    counted, asked = run("check", folder), run("check", folder, "--prose", "--format", "json")
    assert counted.exit_code == 0
    assert "1 of them prose" in counted.stdout
    assert sorted(found["origin"] for found in asked.objects) == ["declared", "prose"]


def test_asking_for_prose_in_a_folder_reads_whatever_would_be_read_if_named(run, write):
    write("site/legal.txt", "We give your phone number to advertisers so that they can ring you about offers.")
    write("site/notes.txt", "Cookies: we keep your email address, and we pass it on to advertisers for marketing.")
    folder = write("site/recipe.txt", "Bake the cookies for ten minutes, and then let them cool on a rack.").parent
    named = [path.name for path in sorted(folder.iterdir()) if run("check", path).exit_code != 2]
    found = run("check", folder, "--prose", "--format", "json").objects
    assert named and "recipe.txt" not in named
    assert [Path(each["source"]).name for each in found] == named


def test_real_pages_give_nothing_from_their_banners(corpus):
    for page in sorted((corpus / "prose/pages").glob("*.gz")):
        policy = policy_in(gzip.decompress(page.read_bytes()), "page.html")
        quotes = " ".join(quote for statement in policy.statements for quote in statement.quotes)
        assert quotes, page
        assert not re.search("(?i)accept & close|always active|all rights reserved|skip to", quotes), page


def test_checking_a_declaration_loads_nothing_for_prose(examples):
    command = [sys.executable, "-X", "importtime", "-m", "policyengine", "check", examples / "p3p/bookshop.xml"]
    imports = subprocess.run(command, capture_output=True, text=True).stderr
    assert "lxml" in imports
    assert not re.search(r"formats\.prose|cmarkgfm|pdfium", imports)


def test_a_box_in_the_main_text_belongs_to_the_policy_if_it_tells_of_sharing():
    def read(box):
        page = f"<main><h1>Privacy Policy</h1><p>{'We collect your postcode. ' * 9}<aside>{box}</aside></main>"
        return " ".join(spelt(policy_in(page, "policy.html")))

    assert "data_brokers" in read("We sell your email address to data brokers.")
    assert "email" not in read("Sign up! We use your email address for marketing.")
