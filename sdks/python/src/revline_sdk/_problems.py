"""What goes wrong, and how it is counted and reported where it must not fail a request."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

log = logging.getLogger("revline_sdk")

SECONDS_BETWEEN_WARNINGS = 60


class RevlineError(Exception):
    """Branch on `code`, which is the server's or the SDK's own. `status` is the HTTP status, if there was one."""

    def __init__(self, code: str, detail: str, status: int | None = None) -> None:
        # With these arguments it can be pickled, as process pools and task queues do.
        super().__init__(code, detail, status)
        self.code = code
        self.detail = detail
        self.status = status

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


@dataclass(frozen=True)
class Stats:
    """What became of this process's runs and scores."""

    sent: int = 0
    """Revline has them."""
    dropped: int = 0
    """Lost, since they were too large or damaged, or the spool was full."""
    refused: int = 0
    """Lost, since Revline would not take them."""
    unspooled: int = 0
    """Held in memory, since the disk could not be written."""


class Monitor:
    def __init__(self, on_error: Callable[[RevlineError], object] | None) -> None:
        self._on_error = on_error or self._warn
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._quiet_until: dict[str, float] = {}

    @property
    def stats(self) -> Stats:
        with self._lock:
            return Stats(**self._counts)

    def count(
        self, fate: Literal["sent", "dropped", "refused", "unspooled"], cause: RevlineError | None = None
    ) -> None:
        with self._lock:
            self._counts[fate] += 1
        if cause:
            self.report(cause)

    def report(self, error: RevlineError) -> None:
        try:
            self._on_error(error)
        except Exception:
            log.exception("Revline's on_error raised")

    def _warn(self, error: RevlineError) -> None:
        now = time.monotonic()
        if now >= self._quiet_until.get(error.code, now):
            self._quiet_until[error.code] = now + SECONDS_BETWEEN_WARNINGS
            log.warning("Revline: %s", error)
