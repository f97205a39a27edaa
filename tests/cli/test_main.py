import os
import re
import subprocess
import sys

import click
import pytest
from click.shell_completion import ShellComplete

from policyengine.cli import main
from policyengine.inputs.readers import READERS
from policyengine.preferences import PRESETS

INTERRUPTED_IN_AN_IMPORT = """
import signal, sys
from policyengine.__main__ import run

class Interrupting:
    def find_spec(self, name, *_):
        if name == "{module}":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as interrupt:
                raise ImportError("as an extension module would") from interrupt

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupting())
run()
"""


@pytest.mark.parametrize("module", ["click", "policyengine.cli.terminal", "lxml.etree"])
def test_an_interrupt_at_the_start(examples, module):
    command = [sys.executable, "-c", INTERRUPTED_IN_AN_IMPORT.format(module=module), "check", "p3p"]
    result = subprocess.run(command, cwd=examples, capture_output=True, text=True)
    assert (result.stderr.strip(), result.returncode) == ("Interrupted.", 130)


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("command", ["vocabulary", "actions"])
def test_a_table_into_a_closed_pipe_is_no_block(closed_pipe, command):
    result = subprocess.run([sys.executable, "-m", "policyengine", command], stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (result.stderr, result.returncode) == (b"", 2)


@pytest.mark.parametrize("line", ["--version", "check p3p/bookshop.xml", "check missing.xml", "check --wrong"])
def test_errors_into_a_closed_pipe_are_no_block(examples, closed_pipe, line):
    command = [sys.executable, "-m", "policyengine", *line.split()]
    assert subprocess.call(command, cwd=examples, stdout=closed_pipe, stderr=closed_pipe) == 2


def completions(line):
    *words, incomplete = line.split(" ")
    found = ShellComplete(main, {}, "policyengine", "").get_completions(words, incomplete)
    return [item.value if item.type == "plain" else f"<{item.type}>" for item in found]


def test_formats_complete():
    assert completions("check --input-format ") == list(READERS.names())
    assert completions("draft --input-format p3") == ["p3p", "p3p-compact"]
    assert completions("check --format s") == ["sarif"]


@pytest.mark.parametrize("start", ["check --rules", "proxy --rules", "rules lint", "rules diff strict", "rules test", "rules convert"])  # fmt: skip
def test_presets_complete_beside_files(start, write, tmp_path, monkeypatch):
    write("staff.rules", "")
    write("store/a.rules", "")
    monkeypatch.chdir(tmp_path)
    assert completions(f"{start} ") == [*PRESETS, "staff.rules", "store/"]
    assert completions(f"{start} st") == ["strict", "staff.rules", "store/"]
    assert completions(f"{start} store/") == ["<file>"]


def test_every_command_is_listed_once_under_a_job(run):
    _, _, listing = run("--help").stdout.partition("Show this message and exit.")
    assert "Commands:" not in listing, "give the command a place in _SECTIONS, in policyengine/cli/__init__.py"
    assert sorted(re.findall(r"^  (\S+)", listing, re.MULTILINE)) == main.list_commands(click.Context(main))
