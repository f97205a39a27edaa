"""The OpenID AuthZEN Authorization API: evaluations of a `url` or a `host`."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any

from policyengine.gateway import Request
from policyengine.gateway.gate import Gate
from policyengine.gateway.request import Party, origin_of
from policyengine.model.diagnostics import InputError, error, quote
from policyengine.profile import service_of

MOST_EVALUATIONS = 1000

_REQUIRED = {"subject": ("type", "id"), "action": ("name",), "resource": ("type", "id")}
_STOP_AT = {"execute_all": None, "deny_on_first_deny": False, "permit_on_first_permit": True}
_SCHEME = re.compile("[a-zA-Z]+://")
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


def _refusal(message: str) -> InputError:
    return InputError(error("bad-request", message))


def _object(value: object, name: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise _refusal(f"{name} must be a JSON object")
    return value


def _facts(question: Mapping[str, Any]) -> Mapping[str, Any]:
    properties = _object(question["resource"].get("properties", {}), "properties")
    return {**_object(question.get("context", {}), "context"), **properties}


def _request(question: Mapping[str, Any]) -> Request:
    for part, keys in _REQUIRED.items():
        fields = _object(question.get(part), part)
        for key in keys:
            if not isinstance(fields.get(key), str):
                raise _refusal(f"{part}.{key} must be a string")
    resource, action = question["resource"], question["action"]["name"].upper()
    if resource["type"] not in ("url", "host"):
        raise _refusal(f"resource.type must be url or host, not {quote(resource['type'])}")
    if resource["type"] == "url" and not _SCHEME.match(resource["id"]):
        raise _refusal(f"a url must start with http:// or https://, and {quote(resource['id'])} does not")
    facts = _facts(question)
    navigation, third_party = facts.get("navigation", False), facts.get("third_party", False)
    if not (isinstance(navigation, bool) and isinstance(third_party, bool)):
        raise _refusal("navigation and third_party must be true or false")
    party: Party = "unknown"
    if navigation:
        party = "first"
    elif third_party:
        party = "third"
    if not isinstance(page := facts.get("page", ""), str):
        raise _refusal("page must be a string")
    request = Request.to(
        resource["id"], action if action in _METHODS else "GET", party, page="" if navigation else page
    )
    if "third_party" not in facts and request.page and request.site != service_of(request.host):
        return request._replace(party="third")
    return request


async def evaluation(gateway: Gate, body: object) -> dict[str, Any]:
    """`limit` permits only if the caller says that it can limit: to any other, a permit would be `accept`."""
    question = _object(body, "the request")
    request = _request(question)
    ruling = await gateway.decide(request)
    context: dict[str, Any] = {"verdict": ruling.verdict, "reason": ruling.reason, "prompt": ruling.prompt}
    if ruling.listing:
        context["listing"] = ruling.listing.to_dict()
    if ruling.treatment != "block" and (target := gateway.judge.target(request, ruling)) != request.target:
        context["url"] = request.origin + target
    if ruling.add:
        context["add"] = ruling.add
    if ruling.treatment == "limit":
        context["strip"] = ruling.strip(request.method)
        if origin := origin_of(_facts(question).get("page", "")):
            context["add"] = {**ruling.add, "Referer": f"{origin}/"}
        return {"decision": question.get("context", {}).get("can_limit") is True, "context": context}
    return {"decision": ruling.treatment != "block", "context": context}


async def evaluations(gateway: Gate, body: object) -> dict[str, Any]:
    defaults = _object(body, "the request")
    if not isinstance(items := defaults.get("evaluations", []), list) or len(items) > MOST_EVALUATIONS:
        raise _refusal(f"evaluations must be a list of at most {MOST_EVALUATIONS}")
    if not items:
        return await evaluation(gateway, defaults)
    semantic = str(_object(defaults.get("options", {}), "options").get("evaluations_semantic", "execute_all"))
    if semantic not in _STOP_AT:
        raise _refusal(f"evaluations_semantic must be one of {', '.join(_STOP_AT)}")

    async def one(item: object) -> dict[str, Any]:
        try:
            return await evaluation(gateway, {**defaults, **_object(item, "an evaluation")})
        except InputError as failure:
            return {"decision": False, "context": {"error": {"status": 400, "message": failure.diagnostics[0].message}}}

    if _STOP_AT[semantic] is None:
        return {"evaluations": await asyncio.gather(*map(one, items))}
    answers = []
    for item in items:
        answers.append(await one(item))
        if answers[-1]["decision"] == _STOP_AT[semantic]:
            break
    return {"evaluations": answers}


def configuration(base: str) -> dict[str, str]:
    return {
        "policy_decision_point": base,
        "access_evaluation_endpoint": f"{base}/access/v1/evaluation",
        "access_evaluations_endpoint": f"{base}/access/v1/evaluations",
    }
