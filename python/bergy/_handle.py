"""Native handles that survive a fork and a pickle."""

import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from bergy.errors import UnsupportedError

Native = TypeVar("Native")


class Handle(Generic[Native]):
    """A native object, which another process makes anew: sockets and threads cannot be shared."""

    def __init__(self, native: Native, reopen: Callable[[], Native] | None) -> None:
        """`reopen` is None within a transaction."""
        self._native = native
        self._process = os.getpid()
        self.reopen = reopen

    def get(self) -> Native:
        if self._process != os.getpid():
            self._native = self._require_reopen()()
            self._process = os.getpid()
        return self._native

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._require_reopen(),)

    def _require_reopen(self) -> Callable[[], Native]:
        if self.reopen is None:
            raise UnsupportedError("a transaction and its tables cannot leave their process")
        return self.reopen


def _unpickle(reopen: Callable[[], Native]) -> Handle[Native]:
    return Handle(reopen(), reopen)
