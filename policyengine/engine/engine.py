"""Puts rules, consequences and utilities together."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from policyengine.consequences.catalogue import Catalogue, Clause
from policyengine.consequences.derivation import Derivation
from policyengine.engine.arbiter import Arbiter, Case, declared_actions
from policyengine.engine.decision import Decision
from policyengine.inputs.document import Document, PathLike
from policyengine.model.diagnostics import Diagnostic, InputError, error
from policyengine.model.elements import Element
from policyengine.model.policy import Policy
from policyengine.model.rules import Rule, Ruleset
from policyengine.model.statement import Statement
from policyengine.preferences import Names, load_rules
from policyengine.preferences.matching.evidence import evidence
from policyengine.preferences.matching.matcher import Matcher
from policyengine.utility.priors import Prior, default_tolerance
from policyengine.utility.scoring import Weights

_REMEMBERED_DECISIONS = 512


class Engine:
    """Rules, an action catalogue and utilities, compiled once. It may be shared between threads, and pickled."""

    def __init__(
        self,
        ruleset: Ruleset,
        catalogue: Catalogue,
        weights: Weights,
        diagnostics: Sequence[Diagnostic] = (),
        prior: Prior | None = None,
    ) -> None:
        self.arbiter = Arbiter(ruleset, catalogue)
        self.weights = weights
        self.diagnostics = tuple(diagnostics)
        """Warnings about the rules, actions and network."""
        self.prior = prior or Prior(catalogue.actions, losses=catalogue.losses)
        self._decide = lru_cache(_REMEMBERED_DECISIONS)(partial(_decide, self.arbiter))

    @classmethod
    def load(
        cls,
        rules: PathLike | Document | None = None,
        actions: PathLike | Document | None = None,
        network: PathLike | None = None,
        tolerance: float | None = None,
    ) -> "Engine":
        """An engine from files, with the built-in default for each that is left out. Raises `InputError`."""
        catalogue = Catalogue.load(actions)
        names = Names(catalogue.vocabulary, catalogue.actions)
        ruleset = load_rules(rules, names)
        prior = Prior(catalogue.actions, network, catalogue.losses)
        if tolerance is None:
            tolerance = default_tolerance() if ruleset.tolerance is None else ruleset.tolerance
        if not 0 <= tolerance < math.inf:
            raise InputError(error("bad-value", f"the tolerance cannot be {tolerance}", "give a number, 0 or more"))
        diagnostics = [*catalogue.diagnostics, *ruleset.diagnostics, *prior.warnings()]
        return cls(ruleset, catalogue, Weights(prior.utilities, tolerance), diagnostics, prior)

    @classmethod
    def from_text(
        cls,
        rules: str | None = None,
        actions: str | None = None,
        network: PathLike | None = None,
        tolerance: float | None = None,
    ) -> "Engine":
        """As `load`, but `rules` and `actions` are the texts themselves. Imports count from the working folder."""
        return cls.load(
            rules=None if rules is None else Document(rules.encode(), "<rules>"),
            actions=None if actions is None else Document(actions.encode(), "<actions>"),
            network=network,
            tolerance=tolerance,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.ruleset, self.catalogue, self.weights, self.diagnostics, self.prior)

    @property
    def ruleset(self) -> Ruleset:
        """The `rules` in order, with those of imports in their place."""
        return self.arbiter.ruleset

    @property
    def catalogue(self) -> Catalogue:
        """The `actions` by name, and the `vocabulary`."""
        return self.arbiter.catalogue

    @property
    def matcher(self) -> Matcher:
        """The compiled rules."""
        return self.arbiter.matcher

    @property
    def derivation(self) -> Derivation:
        """The compiled catalogue."""
        return self.arbiter.derivation

    def match(
        self,
        policy: Policy | None,
        url: str | None = None,
        *,
        third_party: bool = False,
        site: str | None = None,
        resource: str | None = None,
    ) -> Rule | None:
        """The first true rule. `policy` is None for a service that declares nothing."""
        return self.arbiter.matcher.first(
            self.evidence(policy, url, third_party=third_party, site=site, resource=resource)
        )

    def evidence(
        self,
        policy: Policy | None,
        url: str | None = None,
        *,
        third_party: bool = False,
        site: str | None = None,
        resource: str | None = None,
    ) -> Element:
        """The tree that the rules are matched against."""
        matcher = self.arbiter.matcher
        enabled = self.enabled(policy) if policy is not None and matcher.asks_about_actions else ()
        return evidence(
            policy, url, third_party, enabled, with_subject=matcher.asks_about_subject, site=site, resource=resource
        )

    def enabled(self, policy: Policy) -> Iterable[str]:
        """The actions that a policy's declared uses make executable."""
        return declared_actions(self.clauses(policy.statements))

    def clauses(self, statements: Iterable[Statement]) -> list[Clause]:
        """The catalogue's clauses that these statements satisfy."""
        return self.arbiter.clauses(statements)

    def affected(self, units: Iterable[str]) -> list[str]:
        """The actions that need all of these units, whatever else they need."""
        return self.derivation.affected([units] if isinstance(units, str) else units)

    def decide(
        self,
        policy: Policy | None,
        url: str | None = None,
        *,
        third_party: bool = False,
        site: str | None = None,
        resource: str | None = None,
        weights: Weights | None = None,
    ) -> Decision:
        """The verdict and its reasons. `weights` replaces the engine's own, for one user and service.

        `site` is that of the page that made the request, and `resource` what it asks for, such as `script`.
        """
        return self._decide(policy, url, third_party, weights or self.weights, site, resource)

    def faults(self, policy: Policy) -> tuple[Diagnostic, ...]:
        """A policy's diagnostics, as they stand under this catalogue."""
        return self.arbiter.faults(policy)


def _decide(arbiter: Arbiter, *fields: Any) -> Decision:
    return Decision(arbiter, Case(*fields))
