"""What a client holds in one process. Threads, locks and open files do not survive a fork, so a child makes its own."""

import atexit
import os
import threading
from collections.abc import Callable

from ._api import Api
from ._folder import Folder
from ._problems import Monitor, RevlineError
from ._releases import Releases, Watch
from ._sender import Sender
from ._spool import Spool
from ._work import Worker

FLUSH_SECONDS = 3


class Process:
    def __init__(
        self,
        api: Api,
        folder: Folder,
        max_spool_bytes: int,
        on_error: Callable[[RevlineError], object] | None,
        parent: "Process | None",
    ) -> None:
        self._api, self._folder, self._pid = api, folder, os.getpid()
        self.monitor = Monitor(on_error)
        self._spool = Spool(folder, self.monitor, max_spool_bytes)
        self.releases: Releases = Releases(api, folder, self.monitor, parent.releases if parent else None)
        self._sender: Sender | None = None
        self.workers: set[Worker] = set()
        self._lock = threading.Lock()
        # The runs in flight, each with the scores that will follow it into the spool.
        self._in_flight: dict[str, list[bytes]] = {}

    def wake(self) -> Sender:
        """Starts the work in the background, also after `close`, which serverless code calls for each request."""
        with self._lock:
            if not self._sender:
                self.releases = Releases(self._api, self._folder, self.monitor, self.releases)
                sender = Sender(self._api, self._spool, self.monitor, self.releases.deny)
                sender.start()
                self._sender = sender
                atexit.register(self._at_exit)
            return self._sender

    def watch(self, agent: str) -> Watch:
        self.wake()
        return self.releases.watch(agent)

    def begin(self, run_id: str) -> None:
        self._in_flight[run_id] = []

    def end(self, run_id: str, report: bytes) -> None:
        self._spool.add(report)
        with self._lock:
            scores = self._in_flight.pop(run_id, [])
        for score in scores:
            self._spool.add(score)

    def score(self, run_id: str, score: bytes) -> None:
        self.wake()
        with self._lock:
            if run_id in self._in_flight:
                self._in_flight[run_id].append(score)
                return
        self._spool.add(score)

    def flush(self, timeout: float) -> bool:
        try:
            return self.wake().flush(timeout)
        except RuntimeError:  # In an exit handler, Python starts no more threads.
            return not self._spool.names()

    def close(self, timeout: float) -> bool:
        for worker in list(self.workers):
            worker.draining.set()
        has_sent_all = self.flush(timeout)
        with self._lock:
            self.releases.closed.set()
            if self._sender:
                self._sender.stop()
            self._sender = None
            atexit.unregister(self._at_exit)
        self._spool.close()
        return has_sent_all

    def _at_exit(self) -> None:
        # A forked child inherits its parent's registration.
        if self._sender and self._pid == os.getpid():
            self._sender.flush(FLUSH_SECONDS)
