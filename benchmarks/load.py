"""Servers on loopback, and a client that costs far less than they do."""

import asyncio
import json
import os
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from select import select
from typing import NamedTuple

from policyengine.inputs.markup import parse_xml

CONNECTIONS = 8

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


class Run(NamedTuple):
    """Seconds for each request: on the clock, and of the server's CPU over all its threads and workers."""

    wall: float
    cpu: float
    bodies: list[bytes]


class Server(NamedTuple):
    """A process under test, which listens on loopback."""

    pid: int
    port: int

    def processes(self) -> list[int]:
        """Its own, and its workers'."""
        found = [self.pid]
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                if f"PPid:\t{self.pid}\n" in status.read_text():
                    found.append(int(status.parent.name))
        return found

    def megabytes(self, figure: str = "VmHWM") -> float:
        """Over all its processes: at their peak, or with `VmRSS` now."""
        statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in self.processes())
        return sum(map(int, re.findall(rf"{figure}:\s*(\d+)", statuses))) / 1024

    def run(self, requests: Sequence[bytes]) -> Run:
        processes = self.processes()
        wall, cpu = time.perf_counter(), _cpu(processes)
        bodies = _exchange(self.port, requests)
        return Run((time.perf_counter() - wall) / len(requests), (_cpu(processes) - cpu) / len(requests), bodies)


def _cpu(processes: list[int]) -> float:
    # Linux names a process's CPU clock after its id.
    return sum(time.clock_gettime((~pid << 3) | 2) for pid in processes)


def _exchange(port: int, requests: Sequence[bytes]) -> list[bytes]:
    """Each connection has one request under way. No event loop is used, as the client shares the servers' cores."""
    bodies, work = [b""] * len(requests), enumerate(requests)
    under_way: dict[socket.socket, tuple[int, bytearray]] = {}

    def send_next(connection: socket.socket) -> None:
        if job := next(work, None):
            connection.sendall(job[1])
            under_way[connection] = job[0], bytearray()

    with ExitStack() as stack:
        for _ in range(CONNECTIONS):
            send_next(stack.enter_context(socket.create_connection(("127.0.0.1", port))))
        while under_way:
            ready, _, _ = select(list(under_way), [], [], 120)
            if not ready:
                raise TimeoutError("the server does not answer")
            for connection in ready:
                number, received = under_way[connection]
                if not (piece := connection.recv(2**16)):
                    raise ConnectionError("the server hung up")
                received += piece
                if (body := _whole_body(received)) is not None:
                    bodies[number] = body
                    del under_way[connection]
                    send_next(connection)
    return bodies


def _whole_body(received: bytearray) -> bytes | None:
    head, end, body = received.partition(b"\r\n\r\n")
    if end and not head.startswith(b"HTTP/1.1 200"):
        raise AssertionError(head)
    return bytes(body) if end and len(body) == int(_LENGTH.findall(head)[0]) else None


def posting(path: str, body: bytes) -> bytes:
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


@contextmanager
def serving(*command: object, home: Path) -> Iterator[Server]:
    """Runs a command, in which PORT stands for a free port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    arguments = [str(word).replace("PORT", str(port)) for word in command]
    environment = os.environ | {"POLICYENGINE_HOME": str(home)}
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=environment) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                        break
                time.sleep(0.1)
            yield Server(process.pid, port)
        finally:
            process.terminate()


async def origin(port: int, files: dict[bytes, bytes]) -> None:
    """Answers any other path with 2 KB and a cookie."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                target = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1]
                body, kind = files.get(target, b"x" * 2048), b"text/html" if target.endswith(b".html") else b"image/png"
                head = b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nSet-Cookie: id=1\r\nContent-Length: %d\r\n\r\n"
                writer.write(head % (kind, len(body)) + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    await (await asyncio.start_server(answer, "127.0.0.1", port)).serve_forever()


async def idle(scope: dict, receive: Callable, send: Callable) -> None:
    """An application that decides nothing. Its time is that of the HTTP server, and of a parser if the path asks."""
    body = (await receive())["body"]
    if scope["path"] == "/xml":
        parse_xml(body, "")
    elif scope["path"] == "/json":
        json.dumps(json.loads(body))
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"2")]})
    await send({"type": "http.response.body", "body": b"{}"})


def declaring(policy: bytes) -> bytes:
    """A reference file that covers a whole site with the policy inside it."""
    reference = b'<POLICY-REFERENCES><POLICY-REF about="#"><INCLUDE>/*</INCLUDE></POLICY-REF></POLICY-REFERENCES>'
    return b"<META>" + reference + b"<POLICIES>" + policy[policy.index(b"<POLICY ") :] + b"</POLICIES></META>"


if __name__ == "__main__":
    import sys

    asyncio.run(origin(int(sys.argv[1]), {b"/w3c/p3p.xml": declaring(Path(sys.argv[2]).read_bytes())}))
