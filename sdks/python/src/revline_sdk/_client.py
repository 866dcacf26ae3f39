import asyncio
import os
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from ._api import Api
from ._folder import Folder
from ._problems import RevlineError, Stats
from ._process import FLUSH_SECONDS, Process
from ._reporting import RunContext
from ._spans import span_processor
from ._values import encode, plain, present
from ._work import Handler, Worker

Label = str | int | uuid.UUID
Source = Literal["api", "schedule", "webhook", "case", "test"]

PRODUCTION: tuple[Source, ...] = ("api", "schedule", "webhook", "case")


class Revline:
    """Make one for your application, and share it between threads, tasks and forked processes.

    `url`, `token`, `workspace` and `state_dir` default to REVLINE_URL, REVLINE_TOKEN, REVLINE_WORKSPACE and
    REVLINE_STATE_DIR. `on_error` hears what goes wrong in the background, on any thread. By default that is a warning
    of the logger "revline_sdk", once a minute for each code.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        workspace: str | None = None,
        state_dir: str | os.PathLike[str] | None = None,
        max_spool_bytes: int = 256 * 1024 * 1024,
        on_error: Callable[[RevlineError], object] | None = None,
    ) -> None:
        env = os.environ.get
        self._api = Api(
            (url or env("REVLINE_URL") or "http://127.0.0.1:7450").strip(),
            workspace or env("REVLINE_WORKSPACE") or "default",
            (token or env("REVLINE_TOKEN") or "").strip(),
        )
        state_dir = (
            state_dir or env("REVLINE_STATE_DIR") or Path(env("XDG_STATE_HOME") or "~/.local/state", "revline-sdk")
        )
        self._folder = Folder(Path(os.path.abspath(os.path.expanduser(state_dir))), self._api.base)
        self._max_spool_bytes, self._on_error = max_spool_bytes, on_error
        self._processes: dict[int, Process] = {}
        self.span_processor: Any = span_processor
        """Makes the spans inside a run its transcript and usage. Add it only to a provider that is not global."""
        # At once, so that what an earlier process left in the spool is sent.
        self._process().wake()

    @property
    def stats(self) -> Stats:
        return self._process().monitor.stats

    def run(
        self,
        agent: str,
        *,
        input: object = None,
        variables: Mapping[str, object] | None = None,
        conversation: Label | None = None,
        user: Label | None = None,
        tags: Iterable[str] | None = None,
        trace_id: str | None = None,
    ) -> RunContext:
        """For `with` or `async with`. The block is one run of the agent's release, and an exception fails it."""
        listed = [tags] if isinstance(tags, str) else tags or []
        labels = present(
            conversation=_label(conversation),
            user=_label(user),
            tags=[label for label in map(_label, listed) if label] or None,
            traceId=_label(trace_id),
        )
        return RunContext(self._process, agent, input, variables or {}, labels)

    def score(self, run_id: str | uuid.UUID, name: str, value: float | bool, comment: str | None = None) -> None:
        """Scores a run, in place of its earlier score of that name. It goes through the spool, and never waits."""
        score = present(run=str(run_id), name=plain(name), value=plain(value), comment=plain(comment))
        line = {"score": score, "key": str(uuid.uuid4()), "at": time.time_ns() // 1_000_000}
        self._process().score(str(run_id), encode(line))

    def work(
        self,
        agent: str,
        handler: Handler,
        *,
        sources: Iterable[Source] = PRODUCTION,
        concurrency: int = 4,
        lease_seconds: float = 60,
    ) -> None:
        """Serves the runs that Revline starts, until `close` or Ctrl-C, and then lets those in hand end.

        The handler may be async. What it returns is the output. Name "test" in `sources` only if it heeds `run.writes`.
        """
        asyncio.run(self.awork(agent, handler, sources=sources, concurrency=concurrency, lease_seconds=lease_seconds))

    async def awork(
        self,
        agent: str,
        handler: Handler,
        *,
        sources: Iterable[Source] = PRODUCTION,
        concurrency: int = 4,
        lease_seconds: float = 60,
    ) -> None:
        """`work`, until `close` or until it is cancelled. An async handler runs on this loop, any other on a thread."""
        process = self._process()
        wanted = {"agents": [agent], "sources": list(sources), "leaseSeconds": lease_seconds}
        worker = Worker(self._api, process.monitor, wanted, handler, concurrency)
        process.workers.add(worker)
        drained = asyncio.wrap_future(worker.start())
        try:
            await asyncio.shield(drained)
        finally:
            worker.draining.set()
            process.workers.discard(worker)
            await drained

    def flush(self, timeout: float = FLUSH_SECONDS) -> bool:
        """Sends what the spool holds, and says whether that was all. It never raises."""
        return self._process().flush(timeout)

    async def aflush(self, timeout: float = FLUSH_SECONDS) -> bool:
        return await asyncio.to_thread(self.flush, timeout)

    def close(self, timeout: float = FLUSH_SECONDS) -> bool:
        """Flushes, leaves the rest on disk, and stops the work in the background until the next run."""
        return self._process().close(timeout)

    async def aclose(self, timeout: float = FLUSH_SECONDS) -> bool:
        return await asyncio.to_thread(self.close, timeout)

    def __enter__(self) -> "Revline":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> "Revline":
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    def _process(self) -> Process:
        # By process id, since uWSGI forks without telling Python. It takes no lock, which a child may inherit held.
        pid = os.getpid()
        if pid not in self._processes:
            parent = next(iter(self._processes.copy().values()), None)
            process = Process(self._api, self._folder, self._max_spool_bytes, self._on_error, parent)
            if self._processes.setdefault(pid, process) is process:
                self._processes = {pid: process}
        return self._processes[pid]


def _label(value: object) -> str | None:
    return None if value is None else str(plain(value)) or None
