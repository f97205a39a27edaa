"""Random policies of four statements, and ordered rules of which about half the policies match none.

Each rule says: block if some statement has data in X, a purpose in Y and a recipient outside Z.
"""

from pathlib import Path
from random import Random
from typing import NamedTuple

from policyengine.formats.p3p.terms import VALUES, p3p_spelling
from policyengine.model.base_schema import BASE_REFS

LEAVES = [ref for ref, contents in BASE_REFS.items() if not contents.variable]
LEAVES = sorted(set(LEAVES) - {ref.rpartition(".")[0] for ref in LEAVES})
PURPOSES, RECIPIENTS, RETENTIONS = (
    sorted(map(p3p_spelling, VALUES[tag])) for tag in ("PURPOSE", "RECIPIENT", "RETENTION")
)

_CHANCE_OF_USES = 0.45 * 0.8
"""That three purposes meet a rule's two, and that one of two recipients is outside its three."""


class SyntheticStatement(NamedTuple):
    """A made-up statement, which each peer gets in its own form."""

    data: list[str]
    purposes: list[str]
    recipients: list[str]


class Workload:
    """Rules are about the rarer half of the data, which is made just rare enough for the number of rules."""

    def __init__(self, rules: int, policies: int, seed: int = 0, statements: int = 4) -> None:
        self._random = random = Random(seed)
        leaves = random.sample(LEAVES, len(LEAVES))
        self._common, self._rare = leaves[::2], leaves[1::2]
        chance_of_some_rule = 1 - (1 - 3 / len(self._rare) * _CHANCE_OF_USES) ** rules
        self._rarity = 0.69 / (statements * 6 * chance_of_some_rule)
        self.rules = [
            SyntheticStatement(random.sample(self._rare, 3), random.sample(PURPOSES, 2), random.sample(RECIPIENTS, 3))
            for _ in range(rules)
        ]
        self._statements = statements
        self.policies = [self.another_policy() for _ in range(policies)]

    def another_policy(self) -> list[SyntheticStatement]:
        return [self._statement() for _ in range(self._statements)]

    def _statement(self) -> SyntheticStatement:
        random = self._random
        pairs = zip(random.sample(self._common, 6), random.sample(self._rare, 6), strict=True)
        data = [rare if random.random() < self._rarity else common for common, rare in pairs]
        return SyntheticStatement(data, random.sample(PURPOSES, 3), random.sample(RECIPIENTS, 2))

    def xml(self, policy: list[SyntheticStatement]) -> bytes:
        statements = "".join(
            f"""
  <STATEMENT>
    <PURPOSE>{_elements(statement.purposes)}</PURPOSE>
    <RECIPIENT>{_elements(statement.recipients)}</RECIPIENT>
    <RETENTION>{_elements([self._random.choice(RETENTIONS)])}</RETENTION>
    <DATA-GROUP>{_data(statement.data)}
    </DATA-GROUP>
  </STATEMENT>"""
            for statement in policy
        )
        return f"""<?xml version="1.0" encoding="UTF-8"?>
<POLICY xmlns="http://www.w3.org/2002/01/P3Pv1" name="policy" discuri="https://shop.example/privacy">
  <ENTITY><DATA-GROUP><DATA ref="#business.name">Shop {self._random.getrandbits(32)}</DATA></DATA-GROUP></ENTITY>
  <ACCESS><nonident/></ACCESS>{statements}
</POLICY>""".encode()

    def write_appel(self, path: Path) -> Path:
        rules = "".join(
            f"""
  <appel:RULE behavior="block"><POLICY><STATEMENT>
    <DATA-GROUP appel:connective="or">{_data(rule.data)}</DATA-GROUP>
    <PURPOSE appel:connective="or">{_elements(rule.purposes)}</PURPOSE>
    <x:NOT><RECIPIENT appel:connective="or-exact">{_elements(rule.recipients)}</RECIPIENT></x:NOT>
  </STATEMENT></POLICY></appel:RULE>"""
            for rule in self.rules
        )
        namespaces = 'xmlns:appel="http://www.w3.org/2002/04/APPELv1" xmlns:x="urn:policyengine:appel:1"'
        path.write_text(f"<appel:RULESET {namespaces}>{rules}\n</appel:RULESET>")
        return path


def _elements(names: list[str]) -> str:
    return "".join(f"<{name}/>" for name in names)


def _data(refs: list[str]) -> str:
    return "".join(f'\n      <DATA ref="#{ref}"/>' for ref in refs)
