"""Claims runs that Revline starts, and holds each while its handler works."""

import asyncio
import inspect
import random
import threading
import uuid
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from typing import Any

from ._api import Api, is_refusal
from ._problems import Monitor, RevlineError, log
from ._rules import render
from ._run import Gateway, Recording, Revision, Run, current, ending, usable_config
from ._spans import span_processor
from ._values import encode, present

Handler = Callable[[Run], object]

# A claim is never cut off, since it may just have won a run. So this is also how long a worker takes to stop.
CLAIM_SECONDS = 2
LONGEST_HEARTBEAT_SECONDS = 1
ATTEMPTS_WHEN_DRAINING = 5
STEPS_AT_ONCE = 100
STEP_BYTES = 512 * 1024


class Worker:
    def __init__(self, api: Api, monitor: Monitor, wanted: dict[str, Any], handler: Handler, concurrency: int) -> None:
        if concurrency < 1:
            raise RevlineError("invalid", "A worker's concurrency is at least 1.")
        self.api, self.monitor, self.handler = api, monitor, handler
        self.loop = asyncio.get_running_loop()
        self._wanted, self._concurrency = wanted, concurrency
        self.draining = threading.Event()

    def start(self) -> Future[None]:
        """Done once it has drained. It has an error if claims were refused, as for a revoked token."""
        return _on_thread(self._claim_all)

    def reliably(self, path: str, body: dict[str, Any], until: threading.Event) -> Any:
        """Sends a request until the server takes or refuses it. All attempts share one key, so it is done once."""
        key, attempts_left = str(uuid.uuid4()), ATTEMPTS_WHEN_DRAINING
        while True:
            try:
                return self.api.post(path, encode(body), key)
            except RevlineError as error:
                attempts_left -= self.draining.is_set()
                if not attempts_left or error.status in (401, 403, 413) or is_refusal(error, 400, 404, 409, 422):
                    raise
                self.monitor.report(error)
            if until.wait(random.uniform(0.25, 0.75)):
                return None

    def _claim_all(self) -> None:
        in_hand: set[Future[None]] = set()
        try:
            while not self.draining.is_set():
                in_hand = {held for held in in_hand if not held.done()}
                if len(in_hand) >= self._concurrency:
                    wait(in_hand, return_when="FIRST_COMPLETED")
                elif claim := self.reliably(
                    "/runs/claim", self._wanted | {"waitSeconds": CLAIM_SECONDS}, self.draining
                ):
                    in_hand.add(_on_thread(HeldRun(self, claim).serve))
        finally:
            wait(in_hand)


class HeldRun:
    def __init__(self, worker: Worker, claim: dict[str, Any]) -> None:
        self._worker, self._claim = worker, claim
        self._recording = Recording(claim["id"])
        self._task: Future[object] | None = None
        revision = Revision(claim["revision"], claim["config"])
        self._run = Run(self._recording, worker.monitor, claim["agent"], revision, claim["mode"], claim["input"])
        self._run.source = claim["source"]
        self._run.gateway = Gateway(claim["gateway"]["url"], claim["gateway"]["token"])
        # A supervised write needs an approval, which only the gateway can ask for.
        self._run._may_write = claim["writes"] in (None, "real")

    def serve(self) -> None:
        handled = _on_thread(self._handle)
        interval = min(self._claim["leaseSeconds"] / 5, LONGEST_HEARTBEAT_SECONDS)
        try:
            while not self._run.stopped.is_set() and not wait([handled], interval).done:
                self._send_steps()
                self._beat()
            if not self._run.stopped.is_set():
                self._send_steps()
                self._finish(handled.exception())
        except RevlineError as error:
            self._run.stopped.set()
            if error.code != "lease-lost":
                self._worker.monitor.report(error)
        if self._task and self._run.stopped.is_set():
            self._task.cancel()
        wait([handled])

    def _handle(self) -> None:
        run, loop = self._run, self._worker.loop
        span_processor.join_global_provider()
        current.set(self._recording)
        try:
            run.instructions = render(usable_config(self._claim["config"]), self._claim["variables"] or {})
            result = self._worker.handler(run)
            if inspect.isawaitable(result):
                self._task = asyncio.run_coroutine_threadsafe(_awaited(result), loop)
                result = self._task.result()
            if result is not None:
                run.output = result
        except Exception:
            if not run.stopped.is_set():
                log.exception("Run %s failed", run.id)
            raise
        finally:
            self._recording.is_open = False

    def _beat(self) -> None:
        answer = self._send("heartbeat")
        if answer:
            self._run.mode = answer["mode"]
            if answer["stop"]:
                self._run.stopped.set()

    def _send_steps(self) -> None:
        while self._recording.steps or self._recording.usage:
            steps, usage = _some(self._recording.steps), _some(self._recording.usage)
            try:
                self._send("steps", steps=steps, usage=usage or None)
            except RevlineError as error:
                if error.status not in (413, 422):
                    raise
                self._worker.monitor.count("refused", error)
                if steps:
                    self._recording.usage.extend(usage)

    def _finish(self, error: BaseException | None) -> None:
        end = ending(self._run.output, error)
        traced = [end | {"spans": self._recording.spans}] if self._recording.spans else []
        # If it is too large, the outcome still counts: a failure would have a case done again.
        for fields in [*traced, end, {"outcome": end["outcome"]}]:
            try:
                if self._send("finish", **fields):
                    self._worker.monitor.count("sent")
                return
            except RevlineError as refusal:
                if refusal.status not in (413, 422):
                    raise
                self._worker.monitor.count("refused", refusal)

    def _send(self, action: str, **fields: object) -> Any:
        body = present(lease=self._claim["lease"], **fields)
        return self._worker.reliably(f"/runs/{self._run.id}/{action}", body, self._run.stopped)


def _some(waiting: deque[Any]) -> list[Any]:
    """As many as one request takes. One that is too large goes alone, so that it costs no other."""
    taken: list[Any] = []
    size = 0
    while waiting and len(taken) < STEPS_AT_ONCE:
        size += len(encode(waiting[0]))
        if taken and size > STEP_BYTES:
            break
        taken.append(waiting.popleft())
    return taken


async def _awaited(result: Awaitable[object]) -> object:
    return await result


def _on_thread(job: Callable[[], None]) -> Future[None]:
    done: Future[None] = Future()
    done.set_running_or_notify_cancel()

    def serve() -> None:
        try:
            job()
            done.set_result(None)
        except BaseException as error:
            done.set_exception(error)

    threading.Thread(target=serve, name="revline-work", daemon=True).start()
    return done
