"""Which of a page's links may lead to its site's privacy policy."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urldefrag, urljoin, urlsplit

from policyengine.formats.prose.pages import parse_html, text_of
from policyengine.inputs.document import Document
from policyengine.inputs.markup import XmlElement
from policyengine.model.knowledge import table


def usual_paths() -> list[str]:
    return list(table("prose/pages")["finding"]["paths"])


def suppliers() -> list[str]:
    return list(table("prose/pages")["finding"]["suppliers"])


def policy_links(page: Document) -> list[str]:
    """Absolute addresses, the likeliest first."""
    return list(dict.fromkeys(address for _, address in sorted(_ranked(page), key=lambda pair: pair[0])))


def continuations(page: Document) -> list[str]:
    """Where the policy on this page may go on: its next page, its frames, and the whole of which it is a summary."""
    if (root := parse_html(page.loose_text, page.source)) is None:
        return []
    signs = table("prose/pages")["finding"]["whole"]
    found = [frame.get("src", "") for frame in _frames(root)]
    for link in root.iter("a", "link"):
        if "next" in link.get("rel", "").split() or any(sign in text_of(link)[:80].lower() for sign in signs):
            found.append(link.get("href", ""))
    return list(dict.fromkeys(filter(None, (_absolute(each, root, page) for each in found if each))))


def looks_like_a_policy(address: str) -> bool:
    return any(sign in address.lower() for sign in table("prose/pages")["finding"]["addresses"])


def _frames(root: XmlElement) -> Iterator[XmlElement]:
    """Without those that only count visitors."""
    for frame in root.iter("iframe"):
        if frame.get("width") not in ("0", "1") and next(frame.iterancestors("noscript"), None) is None:
            yield frame


def _absolute(address: str, root: XmlElement, page: Document) -> str:
    """Empty if it is no web address."""
    base = root.find("head/base")
    with suppress(ValueError):
        start = page.source if base is None else urljoin(page.source, base.get("href", ""))
        if urlsplit(whole := urldefrag(urljoin(start, address.strip())).url).scheme in ("http", "https"):
            return whole
    return ""


def _ranked(page: Document) -> Iterator[tuple[tuple[bool, bool, int], str]]:
    signs = table("prose/pages")["finding"]
    root = parse_html(page.loose_text, page.source)
    if root is None:
        return
    # A page that only forwards to the policy, or only frames it, is as good as a link.
    refreshes = (it.get("content", "") for it in root.iter("meta") if it.get("http-equiv", "").lower() == "refresh")
    forwarded = [content.partition("=")[2].strip("'\" ") for content in refreshes]
    framed = filter(looks_like_a_policy, (frame.get("src", "") for frame in _frames(root)))
    for written in filter(None, [*forwarded, *framed]):
        if address := _absolute(written, root, page):
            yield (False, False, -1), address
    # A site's own link is in its footer, below any that an article or a form has to another's policy.
    for link in reversed(list(root.iter("a", "link"))):
        if link.tag == "link" and link.get("rel") != "privacy-policy":
            continue
        address = _absolute(link.get("href", ""), root, page)
        words = "privacy policy" if link.get("rel") == "privacy-policy" else text_of(link)[:80].lower()
        place = f"{words} {urlsplit(address).path.lower().replace('-', ' ').replace('_', ' ')}"
        rank = next((rank for rank, sign in enumerate(signs["links"]) if sign in place), None)
        if address and rank is not None:
            is_other = any(sign in place for sign in signs["other_links"])
            yield (is_other, signs["links"][rank] not in words, rank), address
