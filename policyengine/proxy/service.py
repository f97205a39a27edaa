"""The HTTP decision service."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from hmac import compare_digest
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from policyengine.engine.explanation import BRIEF, Explanation
from policyengine.formats import read
from policyengine.gateway.gate import Gate
from policyengine.gateway.ruling import STRICTNESS
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import InputError, error, quote
from policyengine.proxy import authzen, forward_auth, metrics

LARGEST_BODY = 2 * 2**20

_LARGEST_ON_THE_LOOP = 16 * 1024
"""Handing a real P3P policy to a thread takes longer than deciding it."""
_XML_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[^<]")
_STATUSES = {"unauthorized": 401, "from-a-browser": 403, "too-large": 413}
_FLAGS = {"": True, "1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}

Handler = Callable[[Request], Awaitable[Response]]


class _Endpoint:
    """Takes any method, checks the token, and turns bad input into an answer."""

    def __init__(self, handler: Handler, token: str | None, plain_errors: bool = True) -> None:
        self._handler = handler
        self._token = token and token.encode()
        self._plain_errors = plain_errors

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            if self._token:
                # Under forward auth, Authorization is the client's own.
                bearer = headers.get(b"authorization", b"").partition(b" ")[2]
                if not compare_digest(headers.get(b"x-policyengine-token", bearer), self._token):
                    raise InputError(error("unauthorized", "give the token, as `Authorization: Bearer TOKEN`"))
            elif b"origin" in headers and not scope["path"].startswith(("/auth", "/envoy")):
                raise InputError(error("from-a-browser", "web pages may not call this service without a token"))
            response = await self._handler(Request(scope, receive))
        except InputError as failure:
            response = self._refusal(failure)
        except ClientDisconnect:
            return
        if request_id := headers.get(b"x-request-id"):
            response.raw_headers.append((b"x-request-id", request_id))
        await response(scope, receive, send)

    def _refusal(self, failure: InputError) -> Response:
        status = _STATUSES.get(failure.diagnostics[0].code, 400)
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        if self._plain_errors:
            return PlainTextResponse(failure.diagnostics[0].message.encode(errors="replace"), status, challenge)
        faults = [found.to_dict() for found in failure.diagnostics]
        return _json({"verdict": "block", "decided_by": "error", "diagnostics": faults}, status, challenge)


def _json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, headers, "application/json")


async def _body(request: Request) -> bytes:
    body = bytearray()
    while (message := await request.receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > LARGEST_BODY:
            raise InputError(error("too-large", f"the body is larger than the limit of {LARGEST_BODY >> 20} MB"))
        if not message.get("more_body"):
            return bytes(body)
    raise ClientDisconnect


async def _json_body(request: Request) -> object:
    media_type = request.headers.get("content-type", "application/json").partition(";")[0].strip().lower()
    if media_type != "application/json":
        raise InputError(error("bad-request", f"Content-Type must be application/json, not {quote(media_type)}"))
    return Document(await _body(request)).json


def _flag(query: QueryParams, name: str) -> bool:
    if (flag := _FLAGS.get(query.get(name, "0").lower())) is None:
        raise InputError(error("bad-value", f"{name} must be true or false"))
    return flag


def _told(explanation: Explanation, explain: bool, all_rules: bool) -> dict[str, Any]:
    told = explanation.to_dict(() if explain else BRIEF)
    return told | explanation.to_dict(["violations"]) if all_rules else told


class _Service:
    def __init__(self, gateway: Gate, public_url: str | None) -> None:
        self._gateway = gateway
        self._public_url = public_url

    async def decide(self, request: Request) -> Response:
        body, engine = await _body(request), self._gateway.engine
        url, input_format, third_party, explain, all_rules = None, None, False, False, False
        if request.scope["query_string"]:
            query = request.query_params
            url, input_format = query.get("url"), query.get("format")
            third_party, explain = _flag(query, "third_party"), _flag(query, "explain")
            all_rules = _flag(query, "all_rules")

        def work() -> list[dict[str, Any]]:
            decisions = (engine.decide(it, url, third_party=third_party) for it in read(body, format=input_format))
            return [_told(decision.explanation, explain, all_rules) for decision in decisions]

        # YAML's aliases can make much of few bytes.
        is_quick = len(body) <= _LARGEST_ON_THE_LOOP and _XML_OPENING.match(body) and not (explain or all_rules)
        if not (decisions := work() if is_quick else await asyncio.to_thread(work)):
            raise InputError(error("no-declaration", "there is no privacy declaration in it"))
        verdict = max((decision["verdict"] for decision in decisions), key=STRICTNESS.__getitem__)
        self._gateway.count(verdict)
        return _json({"verdict": verdict, "decisions": decisions})

    async def evaluation(self, request: Request) -> Response:
        return _json(await authzen.evaluation(self._gateway, await _json_body(request)))

    async def evaluations(self, request: Request) -> Response:
        return _json(await authzen.evaluations(self._gateway, await _json_body(request)))

    async def configuration(self, request: Request) -> Response:
        """AuthZEN wants an https address here, which is that of whatever puts TLS in front of this service."""
        headers, own = request.headers, request.base_url
        forwarded = f"{headers.get('x-forwarded-proto', own.scheme)}://{headers.get('x-forwarded-host', own.netloc)}"
        return _json(authzen.configuration(self._public_url or forwarded))

    async def auth(self, request: Request) -> Response:
        return await forward_auth.answer(self._gateway, forward_auth.forwarded(request.headers), request.headers)

    async def envoy(self, request: Request) -> Response:
        """Envoy repeats the request's own method, host and path, under a prefix."""
        path, query, headers = request.scope["raw_path"], request.scope["query_string"], request.headers
        target = path.decode("latin-1").removeprefix("/envoy")
        if query:
            target += "?" + query.decode("latin-1")
        asked = forward_auth.described(headers.get("host", ""), target, request.method, headers)
        return await forward_auth.answer(self._gateway, asked, headers, to_envoy=True)

    async def health(self, request: Request) -> Response:
        figures = await self._gateway.figures()
        return JSONResponse({"status": "stale" if figures.reload_faults else "ok"})

    async def metrics(self, request: Request) -> Response:
        return Response(metrics.exposition(await self._gateway.figures()), media_type=metrics.CONTENT_TYPE)


def application(gateway: Gate, token: str | None = None, public_url: str | None = None) -> ASGIApp:
    service = _Service(gateway, public_url)
    posted = {
        "/v1/decide": _Endpoint(service.decide, token, plain_errors=False),
        "/access/v1/evaluation": _Endpoint(service.evaluation, token),
        "/access/v1/evaluations": _Endpoint(service.evaluations, token),
    }
    router = Router(
        [
            *(Route(path, endpoint, methods=["POST"]) for path, endpoint in posted.items()),
            Route("/auth", _Endpoint(service.auth, token)),
            Route("/envoy/{target:path}", _Endpoint(service.envoy, token)),
            Route("/.well-known/authzen-configuration", _Endpoint(service.configuration, None), methods=["GET"]),
            Route("/health", _Endpoint(service.health, None), methods=["GET"]),
            Route("/metrics", _Endpoint(service.metrics, token), methods=["GET"]),
        ],
        redirect_slashes=False,
    )

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        # The router's patterns would take a tenth of the time of a quick answer.
        endpoint = posted.get(scope["path"]) if scope["method"] == "POST" else None
        await (endpoint or router)(scope, receive, send)

    return route
