"""HTTP Archives (HAR 1.1 and 1.2), as browsers and proxies save them: the requests, one at a time.

What comes out holds cookies and tokens. No message made here quotes the file.
"""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from typing import IO, Any, NamedTuple, cast

from policyengine.inputs.document import GZIP, unreadable
from policyengine.inputs.gzipped import BAD_GZIP
from policyengine.inputs.json_stream import JsonStream
from policyengine.model.diagnostics import InputError, error

MAX_ENTRIES = 500_000

_SAVE_AGAIN = "save the capture again, as HAR"
_DAY = 86_400
# Firefox and Playwright join a response's cookies with line breaks, and Safari with commas.
_NEXT_COOKIE = re.compile(r"\n|, (?=[^\s;,=]+=)")


class SetCookie(NamedTuple):
    """A cookie that a response sets."""

    name: str
    value: str
    days: float | None
    """How long it asks to be kept. 0 if it ends with the session, or at once; None if that cannot be worked out."""


class Exchange(NamedTuple):
    """A request, and what came of it. Headers' names are in lower case."""

    line: int
    page: str
    """The capture's own name for the page that it belongs to, if it has one."""
    method: str
    url: str
    headers: Mapping[str, str]
    cookies: list[tuple[str, str]]
    body: str | None
    """With what a WebSocket sent. None if there was one, and the capture leaves it out."""
    resource_type: str
    """Chromium's word for what was asked for."""
    is_answered: bool
    """The host's own answer is there: the request was not blocked, dropped or served from a cache."""
    redirect: str
    content_type: str
    set_cookies: list[SetCookie]


def exchanges(stream: IO[bytes], source: str) -> Iterator[Exchange]:
    """From a file, plain or gzipped, which is used up. Raises `InputError`, perhaps after some have been given."""
    try:
        with _as_text(stream) as text:
            yield from _in_log(JsonStream(text, source))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(BAD_GZIP.at(source)) from None
    except OSError as failure:
        raise unreadable(source, failure) from None


def _as_text(stream: IO[bytes]) -> IO[str]:
    """A response's content may be in any encoding, and is not looked at."""
    if _start(stream).startswith(GZIP):
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream))
    return io.TextIOWrapper(stream, json.detect_encoding(_start(stream)), errors="replace")


def _start(stream: IO[bytes]) -> bytes:
    start = stream.read(4)
    stream.seek(0)
    return start


def _in_log(stream: JsonStream) -> Iterator[Exchange]:
    count = 0
    for _ in _under("log", "{", stream):
        for _ in _under("entries", "[", stream):
            for _ in stream.items():
                if (count := count + 1) > MAX_ENTRIES:
                    message = f"it has more than the limit of {MAX_ENTRIES:,} requests"
                    raise stream.failure(error("too-large", message, "split the file"))
                line = stream.line
                entry = _object(stream.value())
                if not isinstance(_object(entry.get("request")).get("url"), str):
                    fault = error("bad-capture", f"entry {count:,} has no request with a url", _SAVE_AGAIN)
                    raise stream.failure(fault)
                yield _exchange(entry, line)
    stream.end()


def _under(wanted: str, opening: str, stream: JsonStream) -> Iterator[None]:
    """Goes through an object, and stops at each value of one key."""
    is_found = False
    if stream.peek() == "{":
        for key in stream.keys():  # noqa: SIM118
            if key == wanted and stream.peek() == opening:
                is_found = True
                yield
            else:
                stream.value()
    if not is_found:
        raise stream.failure(error("bad-capture", f'this is not a HAR capture: it has no "{wanted}"', _SAVE_AGAIN))


def _exchange(entry: Mapping[str, Any], line: int) -> Exchange:
    request, response = entry["request"], _object(entry.get("response"))
    sent, received = _headers(request, "; "), _headers(response, "\n")
    status = _text(response.get("status"))
    is_cached = entry.get("_fromCache") or _text(entry.get("_fetchType")).endswith("Cache")
    is_redirect = status.startswith("3") and status != "304"
    content_type = _text(_object(response.get("content")).get("mimeType")) or received.get("content-type", "")
    return Exchange(
        line=line,
        page=_text(entry.get("pageref")),
        method=_text(request.get("method")).upper() or "GET",
        url=request["url"].encode(errors="replace").decode(),  # JSON can spell half of a surrogate pair.
        headers=sent,
        cookies=_sent_cookies(request, sent),
        body=_body(entry, sent),
        resource_type=_text(entry.get("_resourceType")).lower(),
        is_answered=len(status) == 3 and status.isdecimal() and not is_cached,
        redirect=(received.get("location") or _text(response.get("redirectURL"))) if is_redirect else "",
        content_type=content_type.lower(),
        set_cookies=_set_cookies(entry, received),
    )


def _object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(values: object) -> list[Mapping[str, Any]]:
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def _text(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def _pairs(values: object) -> list[tuple[str, str]]:
    return [(_text(pair.get("name")), _text(pair.get("value"))) for pair in _objects(values)]


def _headers(message: Mapping[str, Any], separator: str) -> dict[str, str]:
    """Only cookies add up. WebPageTest gives some other headers twice."""
    headers: dict[str, str] = {}
    cookies: dict[str, list[str]] = {}
    for name, value in _pairs(message.get("headers")):
        if (name := name.lower()) in ("cookie", "set-cookie"):
            cookies.setdefault(name, []).append(value)
        else:
            headers[name] = value
    return headers | {name: separator.join(values) for name, values in cookies.items()}


def _cookie(pair: str) -> tuple[str, str]:
    """Without an equals sign, it is all value."""
    name, equals, value = pair.partition("=")
    return (name.strip(), value.strip()) if equals else ("", name.strip())


def _sent_cookies(request: Mapping[str, Any], headers: Mapping[str, str]) -> list[tuple[str, str]]:
    if header := headers.get("cookie"):
        return [_cookie(pair) for pair in header.split(";")]
    return _pairs(request.get("cookies"))


def _body(entry: Mapping[str, Any], headers: Mapping[str, str]) -> str | None:
    posted = _object(entry["request"].get("postData"))
    text = _text(posted.get("text")) or "&".join(f"{name}={value}" for name, value in _pairs(posted.get("params")))
    if not text and headers.get("content-length", "0") != "0":
        return None
    messages = [_text(it.get("data")) for it in _objects(entry.get("_webSocketMessages")) if it.get("type") == "send"]
    return "\n".join([text, *messages])


def _set_cookies(entry: Mapping[str, Any], headers: Mapping[str, str]) -> list[SetCookie]:
    """The header says more than a producer's own reading of it, which is for where that is all there is."""
    lines = [line for line in _NEXT_COOKIE.split(headers.get("set-cookie", "")) if line.strip()]
    listed = _objects(_object(entry.get("response")).get("cookies"))
    if not lines and not listed:
        return []
    now = _moment(_text(entry.get("startedDateTime"))) or _moment(headers.get("date", ""))
    if not lines:
        return [
            SetCookie(_text(it.get("name")), _text(it.get("value")), _days("", _text(it.get("expires")), now))
            for it in listed
        ]
    cookies = []
    for line in lines:
        pair, *rest = line.split(";")
        attributes = {name.lower(): value for name, value in map(_cookie, rest)}
        days = _days(attributes.get("max-age", ""), attributes.get("expires", ""), now)
        cookies.append(SetCookie(*_cookie(pair), days))
    return cookies


def _days(max_age: str, expires: str, now: float | None) -> float | None:
    """As a browser takes them: `Max-Age` comes first, and what it cannot read is ignored."""
    if re.fullmatch(r"-?[0-9]{1,30}", max_age):
        return max(0, int(max_age) / _DAY)
    if (end := _moment(expires)) is None:
        return 0
    return None if now is None else max(0, (end - now) / _DAY)


def _moment(text: str) -> float | None:
    """From ISO 8601, or from a date as HTTP writes it."""
    try:
        if re.match(r"\d{4}-", text):
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        parts = parsedate_tz(text[:100])
        return None if parts is None else float(mktime_tz(parts))
    except (ValueError, OverflowError, IndexError):
        return None
