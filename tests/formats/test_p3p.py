import pickle
from random import Random

import pytest

from policyengine import InputError, read
from policyengine.formats.p3p import policies
from policyengine.formats.p3p.shortcuts import Shortcuts
from policyengine.inputs.document import MAX_BYTES, Document
from policyengine.model.base_schema import BASE_REFS
from policyengine.model.vocabulary import AXES, VOCABULARY
from tests import generators

USES = "<PURPOSE><admin/></PURPOSE><RECIPIENT><ours/></RECIPIENT><RETENTION><no-retention/></RETENTION>"
LOGS = '<DATA-GROUP><DATA ref="#dynamic.http"/></DATA-GROUP>'


def xml(statement=USES + LOGS, before=""):
    return f'<POLICY name="p">\n{before}<ACCESS><none/></ACCESS>\n<STATEMENT>{statement}</STATEMENT></POLICY>'


def policy(*arguments, **options):
    return read(xml(*arguments, **options).encode())[0]


def codes(policy):
    return [found.code for found in policy.diagnostics]


def units(policy):
    return VOCABULARY.expand("data", [name for each in policy.statements for term in each.data for name in term.names])


EVERYTHING = set(VOCABULARY.terms["data"])
SCHEMA = """<DATASCHEMA>
  <DATA-STRUCT name="card.number"><CATEGORIES><purchase/></CATEGORIES></DATA-STRUCT>
  <DATA-DEF name="shop.card" structref="#card"/>
  <DATA-DEF name="shop.votes"><CATEGORIES><political/></CATEGORIES></DATA-DEF>
  <DATA-DEF name="misc"/>
</DATASCHEMA>"""


@pytest.mark.parametrize(
    ("data", "expected", "warnings"),
    [
        ('<DATA ref="#user.name.given"/>', {"name"}, []),
        ('<DATA ref="http://www.w3.org/TR/P3P/base#user.gender"/>', {"gender"}, []),
        ('<DATA ref="#user.home-info.online"/>', {"email", "online_handle"}, []),
        ('<DATA ref="#thirdparty.name"/>', {"contacts"}, []),
        ('<DATA ref="#user.name.given"><CATEGORIES><physical/></CATEGORIES></DATA>', {"name"}, []),
        ('<DATA ref="#user.gender"><CATEGORIES><health/></CATEGORIES></DATA>', {"gender"}, ["fixed-categories"]),
        ('<DATA ref="#dynamic.miscdata"><CATEGORIES><online/></CATEGORIES></DATA>', {"email", "online_handle"}, []),
        (
            '<DATA ref="#dynamic.cookies"><CATEGORIES><other/></CATEGORIES></DATA>',
            {"cookie", "other_data"},
            ["spelling"],
        ),
        ('<DATA ref="#dynamic.cookies"/>', EVERYTHING, ["missing-category"]),
        ('<DATA ref="#dynamic.miscdata"><CATEGORIES><secret/></CATEGORIES></DATA>', EVERYTHING, ["unknown-value"]),
        ('<DATA ref="#dynamic.http.referrer"/>', {"referrer", "device_characteristics"}, ["unknown-ref"]),
        ('<DATA ref="#nowhere"/>', EVERYTHING, ["unknown-ref"]),
        ("<DATA/>", EVERYTHING, ["unknown-ref"]),
        ('<DATA ref="#shop.votes"/>', {"beliefs", "ethnicity"}, []),
        ('<DATA ref="#shop"/>', {"beliefs", "ethnicity", "payment_card", "purchase_history"}, []),
        ('<DATA ref="#misc"/>', EVERYTHING, ["missing-category"]),
    ],
)
def test_what_a_datum_may_be(data, expected, warnings):
    for _ in range(2):  # The second time, parts are remembered.
        found = policy(f"{USES}<DATA-GROUP>{data}</DATA-GROUP>", before=SCHEMA)
        assert (units(found), codes(found), found.understood) == (expected, warnings, True)


@pytest.mark.parametrize(
    ("document", "code"),
    [
        (xml(before="<TEST/>"), "test-policy"),
        (xml(USES + LOGS + '<EXTENSION optional="no"><SELL/></EXTENSION>'), "mandatory-extension"),
        (xml(USES + LOGS + "<PURPOSES><telemarketing/></PURPOSES>"), "unknown-element"),
        (xml(USES), "missing-data"),
        ("<POLICY/>", "no-statement"),
        ('P3P: CP="This is not a P3P policy!"', "no-statement"),
        ('CP="NOI"', "no-statement"),
        ('CP="NOI NID TEL UNR IND"', "missing-data"),
        ('CP="NOI NID TST"', "test-policy"),
        ('CP="NOI NID TIA"', "unknown-token"),
        ('policyref="/w3c/p3p.xml"', "no-statement"),
        ("statements: []", "no-statement"),
    ],
)
def test_what_is_not_understood_is_never_accepted(engine, document, code):
    decision = engine.decide(read(document.encode())[0])
    assert decision.verdict != "accept"
    assert (code, "error") in [(found.code, found.severity) for found in decision.diagnostics]
    assert all(found.line for found in decision.diagnostics)


@pytest.mark.parametrize("document", [xml("<NON-IDENTIFIABLE/>"), 'CP="NOI DSP COR NID"', "statements: [{data: []}]"])
def test_saying_that_nothing_is_collected_is_accepted(engine, document):
    decision = engine.decide(read(document.encode())[0])
    assert (decision.verdict, decision.cost, decision.units) == ("accept", 0, ())


def test_p3p_1_1_extensions_add_purposes_and_data():
    extension = """<EXTENSION optional="no"><DATA-GROUP xmlns="http://www.w3.org/2006/01/P3Pv11">
      <datatype><user><gender/></user></datatype></DATA-GROUP></EXTENSION>"""
    marketing = USES.replace(
        "<admin/>", '<admin/><EXTENSION optional="no"><PPURPOSE><marketing/></PPURPOSE></EXTENSION>'
    )
    for _ in range(2):
        found = policy(marketing + LOGS + extension)
        assert found.understood
        assert "gender" in units(found)
        assert [term.names for term in found.statements[0].purposes] == [("admin",), ("marketing_messages",)]


@pytest.mark.parametrize(
    "listed", ['<DATA-GROUP><DATA ref="#user.gender"/></DATA-GROUP>', "<datatype><user><gender/></user></datatype>"]
)
def test_data_counts_wherever_an_extension_lists_it(listed):
    assert "gender" in units(policy(USES + LOGS.replace("<DATA ", f"<EXTENSION>{listed}</EXTENSION><DATA ")))


def test_a_second_group_joins_the_first():
    [statement] = policy(USES + "<RECIPIENT><public/></RECIPIENT>" + LOGS).statements
    assert [[term.tag for term in group.children] for group in statement.children if group.tag == "RECIPIENT"] == [
        ["ours", "public"]
    ]


def test_the_service_itself_cannot_be_declined():
    found = policy(USES.replace("<ours/>", '<ours required="opt-in"/>') + LOGS)
    assert (found.statements[0].recipients[0].choice, codes(found)) == ("always", ["never-optional"])


@pytest.mark.parametrize("namespace", ["", "http://www.w3.org/2002/01/P3Pv1", "http://www.w3.org/p3p"])
@pytest.mark.parametrize("wrapper", ["<POLICIES {}>{}</POLICIES>", "<META {}><POLICIES>{}</POLICIES></META>"])
@pytest.mark.parametrize(
    ("start", "encoding"), [("", "utf-8-sig"), ("", "utf-16"), ('\n\n<?xml version="1.0"?>', "ascii")]
)
def test_roots_namespaces_and_encodings(namespace, wrapper, start, encoding):
    document = start + wrapper.format(f'xmlns="{namespace}"', xml() + xml().replace('"p"', '"q"'))
    assert [(found.name, found.diagnostics) for found in read(document.encode(encoding))] == [("p", ()), ("q", ())]


@pytest.mark.parametrize(
    "header",
    [
        'P3P: policyref="/w3c/p3p.xml", CP="CAO CURa TELo OUR UNRi IND PHY"',
        "CP='CAO CUR TELo OUR UNRi IND PHY';",
        "CP=CAO CUR TELo OUR UNRi IND PHY, policyref=/p3p.xml",
        'cp="cao cur telo our unri ind phy"',
        "CAO CUR TELo OUR UNRi IND PHY",
        'HTTP/1.1 200 OK\r\nServer: x\r\nP3P: CP="CAO CUR TELo OUR UNRi IND PHY"\r\nVary: *\r\n',
    ],
)
def test_compact_policies_as_they_are_sent(engine, header):
    [found] = read(header.encode())
    decision = engine.decide(found)
    assert (decision.verdict, decision.decline) == ("limit", ("unrelated",))
    assert decision.units == ("address", "cookie", "name", "other_contact", "phone")


def test_entities_and_dtds_are_never_loaded(write):
    secret = write("secret.txt", "swordfish")
    for doctype in (f'[<!ENTITY a SYSTEM "{secret.as_uri()}">]', '[<!ENTITY a "x">]', f'SYSTEM "{secret.as_uri()}"'):
        with pytest.raises(InputError) as refusal:
            read(f"<!DOCTYPE POLICY {doctype}>{xml('<CONSEQUENCE>&a;</CONSEQUENCE>')}".encode())
        assert refusal.value.diagnostics[0].code == "entity"
    assert read(f'<!DOCTYPE POLICY SYSTEM "{secret.as_uri()}">{xml()}'.encode())[0].understood


def nested(depth):
    return xml(USES + LOGS + "<EXTENSION>" + "<a>" * depth + "</a>" * depth + "</EXTENSION>").encode()


@pytest.mark.parametrize(
    ("document", "code", "line"),
    [
        (nested(70), "too-deep", 3),
        (nested(5000), "too-deep", 3),
        (b"statements: " + b"[" * 100_000, "too-deep", 1),
        (b" " * (MAX_BYTES + 1), "too-large", None),
        (xml("<PURPOSE>").encode(), "syntax", 3),
        (b"<META><POLICY-REFERENCES/></META>", "no-policy", 1),
        (b"<html/>", "unrecognised", 1),
        (b"", "unrecognised", 1),
        (bytes(range(256)), "unrecognised", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(document, code, line):
    with pytest.raises(InputError) as refusal:
        read(document)
    assert [(found.code, found.line) for found in refusal.value.diagnostics] == [(code, line)]


def test_nesting_below_the_limit_is_read():
    assert read(nested(55))[0].understood


def test_the_base_schema_is_whole(corpus):
    rows = dict(line.split("\t") for line in (corpus.parent / "formats/p3p-base-data.tsv").read_text().splitlines()[1:])
    leaves = set(BASE_REFS) - {ref.rpartition(".")[0] for ref in BASE_REFS}
    assert {leaf: next(iter(BASE_REFS[leaf].categories), "variable") for leaf in leaves} == rows


def test_no_name_is_on_two_axes():
    names = [name for axis in AXES for name in VOCABULARY.names(axis)]
    assert len(names) == len(set(names))
    assert all(unit in VOCABULARY.terms["data"] for contents in BASE_REFS.values() for unit in contents.units)


def tree(element):
    fields = [getattr(element, name, None) for name in ("axis", "names", "broad", "choice", "line")]
    return element.tag, element.attributes, fields, list(map(tree, element.children))


ENTITY = '<ENTITY><DATA-GROUP><DATA ref="#business.name">A "shop" &amp; more</DATA></DATA-GROUP></ENTITY>'
SLIPS = [
    *("<x/>", "<DATA/>", '<DATA ref="&gt;&lt;DATA "/>', "text", " ", "\n", "<TEST/>", ENTITY, SCHEMA),
    *('<DATA ref="#shop.votes"/>', '<DATA-GROUP base=""><DATA ref="#user.name"/></DATA-GROUP>'),
    *("<EXTENSION><DATA a='b'/></EXTENSION>", "<EXTENSION><PPURPOSE><marketing/></PPURPOSE></EXTENSION>"),
    *('<EXTENSION optional="yes"><GROUP-INFO name="Logs"/></EXTENSION>', '<EXTENSION optional="no">text</EXTENSION>'),
    *('<EXTENSION optional=" No"><x/></EXTENSION>', '<EXTENSION xmlns:p="u" p:optional="false"><x/></EXTENSION>'),
    *('<CONSEQUENCE> optional="yes" <b>and</b></CONSEQUENCE>', "<![CDATA[</DATA-GROUP></STATEMENT>]]>"),
]


def test_cutting_up_the_text_gives_what_visiting_the_elements_does(monkeypatch):
    random = Random(0)
    texts = []
    for _ in range(300):
        texts.append(text := generators.p3p_text(random))
        for _ in range(3):
            cut = random.choice([at + 1 for at, letter in enumerate(text[:-1]) if letter == ">"])
            texts.append(text[:cut] + random.choice(SLIPS) + text[cut:])
        texts.append(texts[-1].replace("<POLICY>", "<POLICY>" + SCHEMA))

    def results():
        found = (policies.read(Document(text.encode()))[0] for text in texts)
        return [(tree(policy), policy.diagnostics) for policy in found]

    quick = results()
    monkeypatch.setattr(policies, "_SHORTCUTS", Shortcuts(read_alone=lambda parent, written: None))
    assert quick == results()


def test_wording_that_was_not_looked_at_yet_survives_a_pickle():
    entity = pickle.loads(pickle.dumps(policy(before=ENTITY))).details[0]
    assert [part.attributes["text"] for part in entity.walk() if part.tag == "#text"] == ['A "shop" & more']


def test_a_datum_with_a_fault_is_one_term_and_is_reported_at_each_line():
    cookies = '<DATA-GROUP><DATA ref="#dynamic.cookies"/></DATA-GROUP>'
    first, second = policy(USES + cookies), policy(USES + cookies, before="\n")
    assert first.statements[0].data == second.statements[0].data
    faults = [(found.code, found.line) for found in first.diagnostics + second.diagnostics]
    assert faults == [("missing-category", 3), ("missing-category", 4)]
