"""Origin servers on loopback that record what arrives, and what they may declare."""

import ssl
from datetime import UTC, datetime, timedelta
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from threading import Event, Thread
from typing import NamedTuple

WELL_KNOWN = "/w3c/p3p.xml"

PATIENCE = 60
"""Seconds for a look-up that is meant to end in time. A busy machine can stall a test for longer than the default."""

RULES = """
block "It would ring you up" if some statement (purpose in [telemarketing])
limit "It would write to you" if some statement (purpose in [contact])
"""
PURPOSES = {"accept": "<current/>", "limit": '<current/><contact required="opt-out"/>', "block": "<telemarketing/>"}
COMPACT = {"accept": 'CP="NOI CUR OUR NOR NAV"', "block": 'CP="NOI TEL UNR IND PHY"'}


def policy(verdict, name=None):
    """A policy that gets this verdict under RULES."""
    return f"""<POLICY name="{name or verdict}"><ACCESS><none/></ACCESS><STATEMENT>
        <PURPOSE>{PURPOSES[verdict]}</PURPOSE><RECIPIENT><ours/></RECIPIENT><RETENTION><no-retention/></RETENTION>
        <DATA-GROUP><DATA ref="#user.home-info.online.email"/></DATA-GROUP></STATEMENT></POLICY>"""


POLICIES = f"<POLICIES>{''.join(map(policy, PURPOSES))}</POLICIES>"


def ref(about, inside="<INCLUDE>/*</INCLUDE>"):
    return f'<POLICY-REF about="{"/policies.xml#" * (about in PURPOSES)}{about}">{inside}</POLICY-REF>'


def references(*entries):
    return f'<META xmlns="http://www.w3.org/2002/01/P3Pv1"><POLICY-REFERENCES>{"".join(entries)}</POLICY-REFERENCES></META>'


BY_FOLDER = references(*(ref(verdict, f"<INCLUDE>/{verdict}/*</INCLUDE>") for verdict in PURPOSES))
"""Under /accept/, /limit/ and /block/ it gets that verdict. Elsewhere it is silent."""


class Page(NamedTuple):
    body: object = "hello"
    """Text, bytes, or a function of the handler that yields chunks."""
    status: int = 200
    headers: tuple = ()
    held_until: Event | None = None
    """It is sent once this is set, and never if that takes longer than `PATIENCE`."""


class Arrival(NamedTuple):
    method: str
    path: str
    headers: Message


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        site = self.server
        site.arrivals.append(Arrival(self.command, self.path, self.headers))
        page = site.pages.get(self.path, Page("", 404) if self.path == WELL_KNOWN else site.default)
        page = page if isinstance(page, Page) else Page(page)
        if page.held_until and not page.held_until.wait(PATIENCE):
            return
        if callable(page.body):
            chunks, length = page.body(self), ()
        else:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            chunks = [page.body.encode() if isinstance(page.body, str) else page.body]
            length = [("Content-Length", len(chunks[0]))]
        self.send_response(page.status)
        for header in (*page.headers, *length):
            self.send_header(*header)
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *arguments):
        pass


class Origin(ThreadingHTTPServer):
    request_queue_size = 128
    default = Page(headers=(("Set-Cookie", "id=1"), ("Set-Cookie", "more=2"), ("ETag", '"tag"')))

    def __init__(self, pages, certificate=None, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.pages, self.arrivals = {"/policies.xml": POLICIES, **pages}, []
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(certificate)}://{address}:{self.server_port}"
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up on slow and endless answers, as they should."""

    @property
    def paths(self):
        return [arrival.path for arrival in self.arrivals]

    def headers_at(self, path):
        return [arrival.headers for arrival in self.arrivals if arrival.path == path][-1]


def write_certificate(path):
    """A self-signed certificate for loopback, with its key."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test origin")])
    addresses = [x509.IPAddress(ip_address(f"127.0.0.{number}")) for number in range(1, 8)]
    names = x509.SubjectAlternativeName([x509.DNSName("localhost"), *addresses])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(names, False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return path
