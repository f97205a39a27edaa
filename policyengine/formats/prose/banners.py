"""Cookie banners that no markup sets apart, as on a page that was saved as text or Markdown."""

from collections.abc import Iterator

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.lexicon import Text
from policyengine.formats.prose.passages import Block, Passage
from policyengine.model.knowledge import table

_LONGEST_BANNER = 40
"""In passages, where it stands above the policy."""
_PANELS: dict[str, list[str]] = table("prose/pages")["panels"]


def without_banners(blocks: list[Block], text: Text) -> list[Block]:
    dropped = {*_banners(blocks, text), *_panels(blocks, text)}
    return [block for number, block in enumerate(blocks) if number not in dropped]


def _is_title(block: Block, text: Text) -> bool:
    return isinstance(block, Passage) and block.heading > 0 and lexicon.is_title(text[block])


def _banners(blocks: list[Block], text: Text) -> list[int]:
    """All that is above the title, or else a banner's own paragraph."""
    banners = [
        number
        for number, block in enumerate(blocks)
        if isinstance(block, Passage) and len(text[block]) <= 4 and any(each.has("banner") for each in text[block])
    ]
    if banners and banners[0] < _LONGEST_BANNER:
        opening = blocks[: len(blocks) * 2 // 3]
        title = next((number for number, block in enumerate(opening) if _is_title(block, text)), 0)
        if title > banners[0]:
            banners += range(title)
    return banners


def _panels(blocks: list[Block], text: Text) -> Iterator[int]:
    """A consent tool's settings, from their heading to their last button."""
    start = 0
    endings: tuple[str, ...] = ()
    for number, block in enumerate(blocks):
        if not isinstance(block, Passage):
            continue
        if block.heading and block.text.lower() in _PANELS and _speaks_of_cookies(blocks[number + 1 : number + 3]):
            start, endings = number, tuple(_PANELS[block.text.lower()])
        elif endings and block.text.lower().endswith(endings):
            yield from range(start, number + 1)
            endings = ()
        elif endings and _is_title(block, text):
            endings = ()


def _speaks_of_cookies(blocks: list[Block]) -> bool:
    return any(isinstance(block, Passage) and "cookie" in block.text.lower() for block in blocks)
