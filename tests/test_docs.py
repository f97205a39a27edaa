"""The examples in the README and the docs run as written.

A `console` block runs its `$` lines, and each line shown under one must be in its output, in order; `...` stands for
anything. A `python` block runs as a script. A block with `file=NAME` after its language is saved under that name.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def execute(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": path, "COLUMNS": "100"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )


def check_session(session, folder):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        result = execute(["bash", "-c", command], folder)
        assert "Traceback" not in result.stdout, result.stdout
        assert shown.strip() or result.returncode == 0, f"$ {command}\n{result.stdout}"
        rest = " ".join(result.stdout.split())
        for piece in re.split(r"\.\.\.|\n", shown):
            _, found, after = rest.partition(" ".join(piece.split())) if piece.strip() else ("", True, rest)
            assert found, f"$ {command}\ndoes not print {piece!r}, but:\n{result.stdout}"
            rest = after


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def check_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name} links to {path}"
        assert not anchor or anchors_of(target).count(anchor) == 1, f"{page.name} links to {path}#{anchor}"


def test_the_changelogs_links_resolve():
    check_links(ROOT / "CHANGELOG.md")


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in PAGES[1:]}


def test_the_pages_that_the_code_names_exist():
    for folder in ("policyengine", "grammars", "rules"):
        for file in (ROOT / folder).rglob("*"):
            if file.suffix in (".py", ".html", ".toml", ".yaml", ".actions", ".rules"):
                for name in re.findall(r"\bdocs/[\w-]+\.md", file.read_text()):
                    assert (ROOT / name).exists(), f"{file} names {name}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path):
    text = page.read_text()
    check_links(page)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for language, name, body in BLOCK.findall(text):
        if name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(body)
        elif language == "console":
            check_session(body, tmp_path)
        elif language == "python":
            result = execute([sys.executable, "-c", body], tmp_path)
            assert result.returncode == 0, result.stdout
