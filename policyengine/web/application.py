"""From a request to a view, and from its answer to HTML."""

import logging
import time
from collections.abc import Callable, Mapping
from typing import cast

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from policyengine.gateway import Gateway
from policyengine.gateway.list_store import shortfall
from policyengine.model.diagnostics import Diagnostic, InputError, error
from policyengine.reports.templating import STATIC, environment, inlined
from policyengine.web.activity import ActivityView
from policyengine.web.check import CheckView
from policyengine.web.guard import HEADERS, Guard
from policyengine.web.my_data import MyDataView
from policyengine.web.pictures import picture_of
from policyengine.web.questions import QuestionsView
from policyengine.web.rules import RulesView
from policyengine.web.submissions import LARGEST_UPLOAD
from policyengine.web.survey import SurveyView
from policyengine.web.view import Download, Fields, Screen, View

LARGEST_BODY = 16 * 2**20

_VIEWS: Mapping[str, type[View]] = {
    "": ActivityView,
    "check": CheckView,
    "rules": RulesView,
    "questions": QuestionsView,
    "survey": SurveyView,
    "data": MyDataView,
}
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUSES = {"not-found": 404, "too-large": 413, "internal": 500}
_NOT_FOUND = error("not-found", "there is no such page", "use the links above")
_AGES = ((86400, "d"), (3600, "h"), (60, "min"))

_logger = logging.getLogger(__name__)


class Page:
    """Serve it at `address`, such as `http://127.0.0.1:8000/`, and give the user `secret_address`."""

    def __init__(self, gateway: Gateway, address: str) -> None:
        self._gateway = gateway
        self._guard = Guard(address)
        self._views = {name: view(gateway) for name, view in _VIEWS.items()}
        self._static = {
            file.name: _MEDIA_TYPES[file.suffix] for file in STATIC.iterdir() if file.suffix in _MEDIA_TYPES
        }
        self.secret_address = f"{address}{self._guard.secret}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(Request(scope, receive))
        except ClientDisconnect:
            return
        response.headers.update(HEADERS)
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        if self._guard.is_foreign(request):
            return PlainTextResponse("Open the address that policyengine printed.\n", 403)
        first, slash, name = request.scope["path"].removeprefix("/").partition("/")
        if first == "static" and name in self._static:
            return Response(str(inlined(name)), media_type=self._static[name])
        if not self._guard.admits(first):
            # The block page links here. A browser that has been given the secret goes on by itself.
            return _html("locked", {"onward": not first}, 403 if first else 200)
        if not slash:
            return Response(status_code=303, headers={"Location": f"/{first}/"})
        is_upload = name == "upload" and request.method == "POST"
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > (LARGEST_UPLOAD if is_upload else LARGEST_BODY):
                return self._failure(error("too-large", "that is too large for the page", "use the command line"))
        if is_upload:
            return PlainTextResponse(cast(CheckView, self._views["check"]).submissions.hold(bytes(body)))
        form = request.scope["query_string"] + b"&" + body
        return await run_in_threadpool(self._work, name, request.method == "POST", form)

    def _work(self, name: str, posted: bool, form: bytes) -> Response:
        fields, view = Fields(form), self._views.get(name)
        handler: Callable[[Fields], Screen | Download] | None
        handler = getattr(view, f"on_{fields.get('do')}" if posted else "show", None)
        if handler is None:
            return self._failure(_NOT_FOUND)
        try:
            answer = handler(fields)
            if isinstance(answer, Screen):
                return self._drawn(answer)
        except InputError as failure:
            return self._failure(*failure.diagnostics)
        except Exception:
            _logger.exception("could not draw the page")
            return self._failure(error("internal", "something went wrong in policyengine", "its output says what"))
        disposition = {"Content-Disposition": f'attachment; filename="{answer.name}"'}
        return Response(answer.text, headers=disposition, media_type="application/octet-stream")

    def _failure(self, *faults: Diagnostic) -> Response:
        return self._drawn(Screen("failure", {"failure": faults}), _STATUSES.get(faults[0].code, 400))

    def _drawn(self, screen: Screen, status: int = 200) -> Response:
        shared = {
            "stale": self._gateway.faults,
            "report_only": self._gateway.settings.report_only,
            "lacking_lists": shortfall(self._gateway.lists),
            "notice": None,
            "undo": None,
            "failure": (),
            "ago": _ago,
            "picture_of": picture_of,
        }
        return _html(screen.template, {**shared, **screen.variables}, status)


def _html(template: str, variables: Mapping[str, object], status: int) -> Response:
    text = environment().get_template(f"page/{template}.html").render(variables, static_url="/static")
    # A declaration in JSON can spell half of a surrogate pair.
    return Response(text.encode(errors="replace"), status, media_type="text/html")


def _ago(moment: float) -> str:
    age = time.time() - moment
    return next((f"{age // size:.0f} {unit} ago" for size, unit in _AGES if age >= size), "just now")
