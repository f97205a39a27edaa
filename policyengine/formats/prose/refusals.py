"""Why a text is not read."""

from policyengine.model.diagnostics import Diagnostic, error

NOT_ENGLISH = error("not-english", "the text is not in English", "give the policy's English version")

_SAMPLE = 20_000
_FEWEST_COMMON_WORDS = 0.07
"""Policies in English have about four times this share of them, and those in its neighbours under half."""
_COMMON_WORDS = "the and of to you your we our or that with are this for not by be it any from may"


def is_english(text: str) -> bool:
    words = text[:_SAMPLE].lower().split()
    common = set(_COMMON_WORDS.split())
    return len([word for word in words if word in common]) >= len(words) * _FEWEST_COMMON_WORDS


def not_a_policy(cause: str) -> Diagnostic:
    message = f"this is not a privacy policy, since {cause}; nor is it a privacy declaration in any known format"
    return error("unrecognised", message, "give the policy itself; if scripts draw its page, save that from a browser")
