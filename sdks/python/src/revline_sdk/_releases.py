"""Each agent's release, held in memory and on disk, and kept fresh by a long poll."""

import asyncio
import json
import random
import threading
import time
from contextlib import suppress
from typing import Any

from ._api import Api, is_refusal, segment
from ._folder import Folder, remove, short_hash
from ._problems import Monitor, RevlineError
from ._rules import gets_candidate
from ._run import Mode, Revision, usable_config
from ._values import encode

POLL_SECONDS = 25
WAIT_WITH_STORED_SECONDS = 1
WAIT_WITHOUT_SECONDS = 10


class Release:
    def __init__(self, body: Any) -> None:
        self.body = body
        try:
            self.position: int = body["position"]
            self.mode: Mode = body["mode"]
            self._paused = body["paused"]
            self._active = body["active"] and self._revision(body["active"])
            rollout = body["rollout"]
            self._rollout = rollout and (rollout["salt"], rollout["percent"], self._revision(rollout["candidate"]))
        except (KeyError, TypeError, AttributeError) as error:
            raise RevlineError("unreachable", "The answer is not one of Revline's releases.") from error

    def revision_for(self, agent: str, unit: str) -> Revision:
        if self._paused:
            raise RevlineError("agent-paused", f"{agent} is paused. It takes runs again after `revline resume`.")
        if not self._active:
            raise RevlineError("no-active-revision", f"{agent} has no active revision. Activate one.")
        revision: Revision = self._active
        if self._rollout:
            salt, percent, candidate = self._rollout
            revision = candidate if gets_candidate(salt, unit, percent) else revision
        return revision

    @staticmethod
    def _revision(shown: Any) -> Revision:
        return Revision(shown["number"], usable_config(shown["config"]))


class Watch:
    """Follows one agent's release."""

    def __init__(self, agent: str, api: Api, folder: Folder, monitor: Monitor, known: Release | None) -> None:
        self._agent, self._api, self._folder, self._monitor = agent, api, folder, monitor
        self._path = folder.home / f"release-{short_hash(agent)}.json"
        self._etag: str | None = None
        self._answered = threading.Event()
        self._storing = threading.Lock()
        self.denial: RevlineError | None = None
        self.state: Release | RevlineError = (
            self._stored() or known or RevlineError("unreachable", f"{api.base} does not answer.")
        )
        has_stored = isinstance(self.state, Release)
        self._deadline = time.monotonic() + (WAIT_WITH_STORED_SECONDS if has_stored else WAIT_WITHOUT_SECONDS)

    def release(self) -> Release:
        if self._is_awaited():
            self._answered.wait(self._deadline - time.monotonic())
        state = self.denial or self.state
        if isinstance(state, RevlineError):
            # A new one each time, since an exception keeps the frames of every raise.
            raise RevlineError(state.code, state.detail, state.status)
        return state

    async def ready(self) -> None:
        # Waiting in the loop's executor would take its threads from the application, one for each early request.
        while self._is_awaited():  # noqa: ASYNC110
            await asyncio.sleep(0.005)

    def store(self) -> None:
        """Makes the disk say what is known. Where runs are refused, or it cannot, no older release may stay there."""
        with self._storing:
            try:
                if self.denial or isinstance(self.state, RevlineError):
                    remove(self._path)
                else:
                    self._folder.replace(self._path, encode(self.state.body))
            except OSError as error:
                remove(self._path)
                self._monitor.report(RevlineError("state-unwritable", f"The release cannot be stored: {error}"))

    def _learn(self, state: Release | RevlineError, etag: str | None = None) -> None:
        self._etag, self.state = etag, state
        self.store()
        self._answered.set()

    def follow(self, closed: threading.Event) -> None:
        while not closed.is_set():
            before, asked_at = self._etag, time.monotonic()
            try:
                self._poll(closed)
            except RevlineError as error:
                is_unusable = error.code in ("source-hidden", "content-erased")
                if error.status in (401, 403) or is_refusal(error, 404, 422) or is_unusable:
                    self._learn(error)
                elif not self._answered.is_set() and isinstance(self.state, RevlineError):
                    self.state = error
                if not closed.is_set():
                    self._monitor.report(error)
            is_in_vain = self._etag == before and time.monotonic() - asked_at < 1
            closed.wait(random.uniform(0.25, 0.75) if is_in_vain else 0.1)

    def _poll(self, closed: threading.Event) -> None:
        path, etag = f"/agents/{segment(self._agent)}/release", self._etag
        if etag:
            waiting = f"{path}?waitSeconds={POLL_SECONDS}"
            answer = self._api.request(waiting, None, {"If-None-Match": etag}, timeout=POLL_SECONDS + 10)
        else:
            answer = self._api.request(path, None, {}, timeout=10)
        if answer.status == 304 or closed.is_set():
            return
        self._learn(Release(answer.body), answer.etag)

    def _is_awaited(self) -> bool:
        return not self._answered.is_set() and time.monotonic() < self._deadline

    def _stored(self) -> Release | None:
        with suppress(OSError, ValueError, RevlineError):
            return Release(json.loads(self._path.read_bytes()))
        return None


class Releases:
    def __init__(self, api: Api, folder: Folder, monitor: Monitor, parent: "Releases | None") -> None:
        self._api, self._folder, self._monitor = api, folder, monitor
        self._watches: dict[str, Watch] = {}
        # What was known before a fork or a `close` is still known, even where the disk cannot be written.
        states = (
            {**parent._inherited, **{agent: it.state for agent, it in parent._watches.copy().items()}} if parent else {}
        )
        self._inherited: dict[str, Release] = {agent: it for agent, it in states.items() if isinstance(it, Release)}
        self._denial: RevlineError | None = parent._denial if parent else None
        self.closed = threading.Event()

    def watch(self, agent: str) -> Watch:
        if agent not in self._watches:
            watch = Watch(agent, self._api, self._folder, self._monitor, self._inherited.get(agent))
            if self._watches.setdefault(agent, watch) is watch:
                watch.denial = self._denial
                threading.Thread(target=watch.follow, args=[self.closed], name=f"revline-{agent}", daemon=True).start()
        return self._watches[agent]

    def deny(self, denial: RevlineError | None) -> None:
        """Refuses runs while the token may not report them."""
        if (denial is None) != (self._denial is None):
            self._denial = denial
            for watch in list(self._watches.values()):
                watch.denial = denial
                watch.store()
