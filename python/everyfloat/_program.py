"""Starts the program, and serves it functions of this process."""

from __future__ import annotations

import contextlib
import mmap
import os
import selectors
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ._server import REQUEST, Server, Task, error_reply, read_task

Maker = Callable[[mmap.mmap, Task], Server]


class Output(NamedTuple):
    code: int
    out: str
    errors: str
    raised: Exception | None = None  # The first from a function, unless it only refused n = 0.


def locate() -> str:
    """The package's own program. From a source tree, the one that EVERYFLOAT or PATH has."""
    own = Path(__file__).parent / "bin" / "everyfloat"
    found = own if own.exists() else shutil.which(os.environ.get("EVERYFLOAT", "everyfloat"))
    if not found:
        raise FileNotFoundError("there is no everyfloat program here; set EVERYFLOAT to its path")
    return os.path.abspath(found)


def as_words(options: Mapping[str, Any]) -> list[str]:
    """Keywords as options. The program alone knows which there are."""
    words = []
    for keyword, value in options.items():
        option = "--" + keyword.rstrip("_").replace("_", "-")
        for each in value if isinstance(value, list) else [value]:
            if each is True:
                words.append(option)
            elif isinstance(each, tuple):
                words.append(f"{option}={':'.join(map(str, each))}")
            elif each is not None and each is not False:
                words.append(f"{option}={each}")
    return words


class Host:
    """Answers the program's calls one at a time, on the caller's own thread."""

    def __init__(self, control: socket.socket, make: Maker | None, stack: contextlib.ExitStack):
        self.control = control
        self.make = make
        self.stack = stack
        self.selector = stack.enter_context(selectors.DefaultSelector())
        self.selector.register(control, selectors.EVENT_READ)
        self.raised: Exception | None = None

    def accept(self) -> bool:
        """Takes a new port. False once the program has ended."""
        task, fds, _, _ = socket.recv_fds(self.control, 1 << 16, 2)
        if not fds or not self.make:
            return False
        port = self.stack.enter_context(socket.socket(fileno=fds[0]))
        with open(fds[1], "r+b") as file:
            server = self.make(mmap.mmap(file.fileno(), 0), read_task(task.decode()))
        self.selector.register(port, selectors.EVENT_READ, server)
        return True

    def reply(self, server: Server, request: bytes) -> bytes:
        try:
            return server.reply(request)
        except Exception as error:  # noqa: BLE001 - it is raised again when the program has ended
            if REQUEST.unpack(request)[1] and not self.raised:
                self.raised = error
            return error_reply(error)

    def answer(self, port: Any, server: Server) -> None:
        with contextlib.suppress(ConnectionError):  # The program may have given up on this port.
            if request := port.recv(REQUEST.size, socket.MSG_WAITALL):
                port.sendall(self.reply(server, request), socket.MSG_NOSIGNAL)
                return
        self.selector.unregister(port)
        port.close()

    def serve(self) -> None:
        while True:
            for key, _ in self.selector.select():
                if key.data:
                    self.answer(key.fileobj, key.data)
                elif not self.accept():
                    return


def call(
    words: Sequence[str],
    *,
    make: Maker | None = None,
    variables: Mapping[str, str] | None = None,
    given: str = "",
) -> Output:
    """Runs the program to its end. However this returns, nothing is left running."""
    with contextlib.ExitStack() as stack:
        source, out, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        source.write(given.encode())
        source.seek(0)
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        host = Host(stack.enter_context(ours), make, stack)
        told = {"READS": "1", "SOCKET": str(theirs.fileno()) if make else "", **(variables or {})}
        variables = {f"EVERYFLOAT_CALLER_{name}": value for name, value in told.items()}
        patient = {"OMP_WAIT_POLICY": "passive"} if make else {}  # Its threads wait for ours.
        with theirs:
            program = subprocess.Popen(
                ["everyfloat", *words],
                executable=locate(),
                stdin=source,
                stdout=out,
                stderr=errors,
                pass_fds=[theirs.fileno()] if make else [],
                env={**patient, **os.environ, **variables},
            )
        try:
            host.serve()
            program.wait()
        finally:
            program.terminate()
            program.wait()
        out.seek(0)
        errors.seek(0)
        texts = (file.read().decode(errors="replace") for file in (out, errors))
        return Output(program.returncode, next(texts), next(texts), host.raised)
