"""From an argument, as a user gives it, to the items of an audit."""

import os
import re
import sys
from collections.abc import Iterator

from policyengine.inputs.captures import held_whole, is_capture
from policyengine.inputs.document import HEAD_BYTES, Document, read_stream
from policyengine.inputs.folders import items_at
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import error

_BARE_ADDRESS = r"(?i)(localhost|www\.[\w.-]+|\d+(\.\d+){3}|([\w.-]+|\[[\da-f:]+\]):\d+)(/.*)?"
_RECORD = rb'(?m)^\{(?:"(?:id|url|source)": ?(?:"[^"\n]*"|\d+), ?"\w+"|"declaration"):'
"""How a line of a crawl begins. It tells one of a single record, or one whose first is broken."""


def items_in(argument: str) -> Iterator[Item]:
    """The items of a file, folder, archive or crawl; for `-`, of standard input."""
    if argument == "-":
        data = read_stream(sys.stdin.buffer)
        if len(data) > HEAD_BYTES and is_capture(Document(data[:HEAD_BYTES])):
            data = held_whole(data, sys.stdin.buffer, "<stdin>")
        item = Item("<stdin>", data=data)
        if Document(data[:HEAD_BYTES]).is_json_lines or re.search(_RECORD, data[:HEAD_BYTES]):
            from policyengine.inputs.crawls import records

            yield from records(item)
        else:
            yield item
    elif not os.path.lexists(argument) and re.fullmatch(_BARE_ADDRESS, os.fspath(argument)):
        hint = f"if it is a site, put http:// or https:// before it: http://{argument}"
        yield Item(argument).failed(error("unreadable", "there is no such file", hint))
    else:
        yield from items_at(argument)
