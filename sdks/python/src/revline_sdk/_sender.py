"""The thread that empties the spool."""

import json
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from queue import Empty, SimpleQueue
from typing import Any

from ._api import Api, is_refusal, segment
from ._problems import Monitor, RevlineError
from ._spool import ABANDONED_SECONDS, Batch, Spool
from ._values import encode, present

TICK_SECONDS = 0.25
# How long a line is kept for another token to send, or for its run to arrive.
PATIENCE_SECONDS = 7 * 24 * 3600


class Sender:
    def __init__(self, api: Api, spool: Spool, monitor: Monitor, deny: Callable[[RevlineError | None], None]) -> None:
        self._api, self._spool, self._monitor, self._deny = api, spool, monitor, deny
        self._flushes: SimpleQueue[Future[bool]] = SimpleQueue()
        self._stopped = False
        # For each batch, the runs with a score that waits in it. Their later scores wait too, or they would lose to it.
        self._waiting: dict[str, set[str]] = {}

    def start(self) -> None:
        threading.Thread(target=self._serve, name="revline-sender", daemon=True).start()

    def stop(self) -> None:
        self._stopped = True

    def flush(self, timeout: float) -> bool:
        flushed: Future[bool] = Future()
        self._flushes.put(flushed)
        return bool(wait([flushed], timeout).done) and flushed.result()

    def _serve(self) -> None:
        is_first, retry_at, look_at = True, 0.0, 0.0
        while not self._stopped:
            flushes, now = self._asked_flushes(), time.monotonic()
            if not flushes and (now < retry_at or (now < look_at and not self._spool.has_news)):
                continue
            look_at = now + ABANDONED_SECONDS * random.uniform(1, 2)
            try:
                while self._send_all(everybodys=is_first or bool(flushes)) and flushes and self._waiting:
                    pass
                is_first = False
                self._deny(None)
            except RevlineError as error:
                retry_at = look_at = time.monotonic() + random.uniform(0.5, 1.5)
                # A firewall's 403 is about what some run holds, and not about the token.
                if error.status == 401 or error.code == "forbidden":
                    self._deny(error)
                self._monitor.report(error)
            for flushed in flushes:
                flushed.set_result(not self._spool.names())

    def _asked_flushes(self) -> list[Future[bool]]:
        flushes: list[Future[bool]] = []
        with suppress(Empty):
            flushes.append(self._flushes.get(timeout=TICK_SECONDS))
            while True:
                flushes.append(self._flushes.get_nowait())
        return flushes

    def _send_all(self, everybodys: bool) -> bool:
        """Says whether any line was settled."""
        if self._waiting:
            self._waiting = {name: self._waiting[name] for name in self._waiting.keys() & self._spool.names()}
        progressed = False
        for batch in self._spool.batches(everybodys):
            if self._stopped:
                break
            progressed |= self._send(batch)
        return progressed

    def _send(self, batch: Batch) -> bool:
        runs, scores = [], []
        for line in batch.lines:
            match _parsed(line):
                case {"score": {"run": str()}, "key": str(), "at": int()} as score:
                    scores.append((line, score))
                case {"id": str(), "endedAt": str()}:
                    runs.append(line)
        kept = self._send_runs(runs) if runs else []
        earlier = {run for name, runs in self._waiting.items() if name < batch.name for run in runs}
        waiting: set[str] = set()
        for line, score in scores:
            run = score["score"]["run"]
            if run in earlier or run in waiting or not self._send_score(score):
                waiting.add(run)
                kept.append(line)
        self._waiting.pop(batch.name, None)
        if waiting:
            self._waiting[batch.name] = waiting
        for _ in range(len(batch.lines) - len(runs) - len(scores)):
            self._monitor.count("dropped", RevlineError("unparseable", "A line of the spool is damaged."))
        progressed = len(kept) < len(batch.lines)
        self._spool.settle(batch, kept)
        return progressed

    def _send_runs(self, lines: list[bytes]) -> list[bytes]:
        """Gives those that another token may yet send."""
        try:
            answer = self._api.post("/reports", b'{"runs":[%s]}' % b",".join(lines))
        except RevlineError as error:
            if error.status != 413 and not is_refusal(error, 400, 422):
                raise
            if half := len(lines) // 2:
                return self._send_runs(lines[:half]) + self._send_runs(lines[half:])
            self._monitor.count("refused", error)
            return []
        items = answer and answer.get("items")
        if not isinstance(items, list) or len(items) != len(lines):
            raise RevlineError("unreachable", f"{self._api.base} did not answer a report as Revline does.")
        return [line for line, item in zip(lines, items, strict=True) if not self._is_settled(line, item)]

    def _is_settled(self, line: bytes, item: object) -> bool:
        match item:
            case {"result": "recorded" | "duplicate"}:
                self._monitor.count("sent")
                return True
            case {"result": "refused", "code": str(code), **rest}:
                error = RevlineError(code, f"Run {rest.get('id')} was refused. {rest.get('detail', '')}")
                # An agent outside of the token's scope is not found.
                if code not in ("forbidden", "not-found") or _is_overdue(line):
                    self._monitor.count("refused", error)
                    return True
                self._monitor.report(error)
        return False

    def _send_score(self, line: dict[str, Any]) -> bool:
        """False if its run may yet arrive."""
        score = present(**line["score"])
        try:
            self._api.post(f"/runs/{segment(score.pop('run'))}/scores", encode(score), line["key"])
        except RevlineError as error:
            if not is_refusal(error, 400, 403, 404, 409, 413, 422):
                raise
            if error.status in (403, 404) and time.time() - line["at"] / 1000 < PATIENCE_SECONDS:
                return False
            self._monitor.count("refused", error)
        else:
            self._monitor.count("sent")
        return True


def _is_overdue(report: bytes) -> bool:
    oldest = datetime.now(timezone.utc) - timedelta(seconds=PATIENCE_SECONDS)
    return str(json.loads(report)["endedAt"]) < oldest.isoformat()


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None
