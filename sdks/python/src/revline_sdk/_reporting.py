"""A run that the application makes by itself, and reports when it is over."""

import time
import uuid
from collections.abc import Callable, Mapping
from datetime import datetime, timezone
from types import TracebackType
from typing import Any

from ._problems import RevlineError
from ._process import Process
from ._rules import render
from ._run import Recording, Run, current, ending
from ._spans import span_processor
from ._spool import LINE_BYTES
from ._values import encode, plain, present


class RunContext:
    """Gives one `Run`, in `with` or in `async with`."""

    def __init__(
        self,
        process: Callable[[], Process],
        agent: str,
        input: object,
        variables: Mapping[str, object],
        labels: dict[str, Any],
    ) -> None:
        self._own_process, self._agent = process, agent
        self._input, self._variables, self._labels = input, variables, labels

    def __enter__(self) -> Run:
        process = self._process = self._own_process()
        release = process.watch(self._agent).release()
        run_id = _new_run_id()
        revision = release.revision_for(self._agent, self._labels.get("conversation", run_id))
        declared = revision.config.get("variables", {})
        values = {name: str(value) for name, value in self._variables.items() if name in declared and value is not None}
        self._started = datetime.now(timezone.utc)
        self._report = present(
            id=run_id,
            agent=self._agent,
            revision=revision.number,
            position=release.position,
            input=plain(self._input),
            variables=values or None,
            **self._labels,
        )
        self._recording = Recording(run_id, self._labels.get("traceId"))
        self._run = Run(self._recording, process.monitor, self._agent, revision, release.mode, self._input)
        try:
            self._run.instructions = render(revision.config, values)
        except RevlineError as error:
            self._end(error)
            raise
        process.begin(run_id)
        span_processor.join_global_provider()
        self._outer = current.get()
        current.set(self._recording)
        return self._run

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        # No token is reset, since a generator that streams an answer may end in another context than it began in.
        if current.get() is self._recording:
            current.set(self._outer)
        self._end(error)

    async def __aenter__(self) -> Run:
        await self._own_process().watch(self._agent).ready()
        return self.__enter__()

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.__exit__(kind, error, traceback)

    def _end(self, error: BaseException | None) -> None:
        recording = self._recording
        recording.is_open = False
        report = self._report | present(
            startedAt=self._started.isoformat(),
            # The clock may have been set back.
            endedAt=max(self._started, datetime.now(timezone.utc)).isoformat(),
            steps=list(recording.steps) or None,
            usage=list(recording.usage) or None,
            traceId=recording.trace_id,
            **ending(self._run.output, error),
        )
        if recording.spans and not (recording.steps and recording.usage):
            traced = encode(report | {"spans": recording.spans})
            if len(traced) < LINE_BYTES:
                return self._process.end(self._run.id, traced)
            detail = f"Run {self._run.id} is recorded without its spans, which are over 2 MiB."
            self._process.monitor.report(RevlineError("too-large", detail))
        self._process.end(self._run.id, encode(report))


def _new_run_id() -> str:
    """A UUID of version 7. Ids in order of time are quicker to record. Its end, the short id, is random."""
    now = f"{time.time_ns() // 1_000_000:012x}"
    return f"{now[:8]}-{now[8:]}-7{str(uuid.uuid4())[15:]}"
