"""Reading privacy policies in prose: real ones if `POLICYENGINE_CORPUS` is set, and texts made to be slow."""

import gzip
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.harness import COMMAND, ROOT, Measurement, cpu_time, process, spell, within
from policyengine import Document, Engine, InputError
from policyengine.inputs.readers import policies_in
from policyengine.model.knowledge import table

GOAL = 0.060
"""PoliGraph, which could not be run here, is published at about 2 s a policy on a GPU."""

EXAMPLE = ROOT / "examples/prose/larkspur.md"
TITLE = "<html><h1>Privacy Policy</h1>"


def _invented(size: int) -> str:
    """Sentences that differ, since the reader keeps one statement of several that say the same."""
    random, lexicon = Random(size), table("prose/lexicon")
    data = [phrases[0] for phrases in lexicon["data"].values() if phrases[0].replace(" ", "").isalpha()]
    uses = ["for marketing", "to prevent fraud", "for analytics", "to show ads", "to improve the app"]
    forms = ["We collect your {} {}.", "We may share your {} with partners {}.", "Ferns need no {} to grow {}."]
    sentences = (random.choice(forms).format(random.choice(data), random.choice(uses)) for _ in range(size // 50))
    return TITLE + "".join(f"<p>{sentence}</p>" for sentence in sentences)


def _repeated(opening: str, piece: str) -> Callable[[int], str]:
    return lambda size: TITLE + opening + piece * (size // len(piece))


SHAPES: dict[str, Callable[[int], str]] = {
    "ordinary sentences": _invented,
    "one sentence with no end": _repeated("<p>", "we do not sell or use your email with partners, but from "),
    "phrases that never finish": _repeated("<p>", "improve the company party provide protect serve "),
    "one word": _repeated("<p>We use the ", "a"),
    "full stops": _repeated("<p>", "e.g. A. the "),
    "lead-ins": _repeated("", "<p>We share your email.<p>For example:<p>This includes:"),
    "one paragraph of references": _repeated("<p>We collect your email. ", "They use it for ads. This includes age. "),
    "one row": _repeated("<table><tr><td>Data<td>Sold<tr>", "<td>email"),
    "one cell": _repeated("<table><tr><td>Data<td>Sold<tr><td>", "Your email. "),
    "labelled lines": _repeated("", "<p>Data we collect: your email<p>Purpose: ads<p>Shared with: partners"),
    "banks' forms": _repeated("", "<p>Reasons we can share your personal information<p>For joint marketing Yes No"),
    "buttons": _repeated("<div>" * 100, "<a>Accept</a> the cookies "),
    "nested menus": _repeated('<div class="menu">' * 200, "We collect your email. "),
    "open tags": _repeated("", "<h1 <title "),
}


def _read(data: bytes, name: str, engine: Engine | None = None) -> float:
    def job() -> None:
        with suppress(InputError):
            for policy in policies_in(Document(data, name)):
                if engine:
                    engine.decide(policy)

    return cpu_time(job)


def _real(folder: Path, engine: Engine) -> Iterator[Measurement]:
    for name, pattern in (("Whole web pages", "pages/*.gz"), ("Policies in Markdown", "today/*.md")):
        times = [
            _read(gzip.decompress(file.read_bytes()), file.stem, engine)
            if file.suffix == ".gz"
            else _read(file.read_bytes(), file.name, engine)
            for file in sorted(folder.glob(pattern))
        ]
        work = f"{name}, bytes to verdict: the median of {len(times)}"
        goal = f"≤ {spell(GOAL)}; the slowest {spell(max(times))}"
        yield Measurement(work, "Python", spell(median(times)), goal=goal, met=median(times) <= GOAL)


def measure() -> Iterator[Measurement]:
    engine = Engine.load()
    _read(EXAMPLE.read_bytes(), EXAMPLE.name, engine)
    if corpus := os.environ.get("POLICYENGINE_CORPUS"):
        yield from _real(Path(corpus) / "prose", engine)
    dense = _read(_invented(40_000).encode(), "policy.html", engine)
    yield Measurement("40 KB of invented practices, bytes to verdict", "Python", spell(dense))
    with tempfile.NamedTemporaryFile("w", suffix=".html") as file:
        file.write(_invented(40_000))
        file.flush()
        whole = process([COMMAND, "check", file.name], repeats=3)
    yield Measurement(
        "The same, explained, as a whole process", "`check`", f"{spell(whole.seconds)}, {whole.megabytes:.0f} MB"
    )
    for name, shape in SHAPES.items():
        small, large = (min(_read(shape(size).encode(), "policy.html") for _ in range(3)) for size in (30_000, 300_000))
        yield within(f"300 KB of {name}", "Python", large, against=("a tenth", small), goal=12)
