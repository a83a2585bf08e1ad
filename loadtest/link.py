"""A poor network between a client and a server on loopback."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Self

Filter = Callable[[Iterator[bytes]], Iterator[bytes]]
"""Is given what a server sends on one connection, and gives what arrives. When it ends, so does that."""


class Link:
    """It can stall, lose or alter its answers, or break."""

    def __init__(self, address: str, answers: Filter = iter) -> None:
        host, _, port = address.rpartition(":")
        self._target, self._sockets = (host, int(port)), set[socket.socket]()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.answers = answers
        self.is_up = self.carries_answers = True
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._listener:
            _shut(self._listener)
        self.cut()

    def cut(self) -> None:
        self.is_up = False
        _shut(*self._sockets.copy())

    def mend(self) -> None:
        self.is_up = self.carries_answers = True

    def _accept(self) -> None:
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                threading.Thread(target=self._carry, args=[near], daemon=True).start()

    def _carry(self, near: socket.socket) -> None:
        with suppress(OSError), near, socket.create_connection(self._target) as far:
            self._sockets |= {near, far}
            answering = threading.Thread(target=self._answer, args=[far, near], daemon=True)
            answering.start()
            with suppress(OSError):
                while self.is_up and (data := near.recv(65536)):
                    far.sendall(data)
            _shut(near, far)
            answering.join()
            self._sockets -= {near, far}

    def _answer(self, far: socket.socket, near: socket.socket) -> None:
        with suppress(OSError):
            near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for data in self.answers(iter(partial(far.recv, 65536), b"")):
                if self.carries_answers:
                    near.sendall(data)
        _shut(near, far)


def _shut(*ends: socket.socket) -> None:
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
