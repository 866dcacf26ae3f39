"""A run as its handler sees it."""

import threading
from collections import deque
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ._problems import Monitor, RevlineError
from ._usage import read_usage
from ._values import plain

Mode = Literal["live", "dry-run"]

# The base classes of OpenAI's and Anthropic's errors, and Pydantic AI's error.
MODEL_ERRORS = {"OpenAIError", "AnthropicError", "ModelHTTPError"}
# Also ends a walk along causes that form a ring.
MOST_WRAPPERS = 5


@dataclass(frozen=True)
class Gateway:
    """An MCP server with the run's tools, over Streamable HTTP. The token is its bearer."""

    url: str
    token: str = field(repr=False)


@dataclass(frozen=True)
class Revision:
    number: int
    config: dict[str, Any]


@dataclass
class Recording:
    """What a run has gathered for the server."""

    run_id: str
    trace_id: str | None = None
    steps: deque[Any] = field(default_factory=deque)
    usage: deque[dict[str, Any]] = field(default_factory=deque)
    spans: list[dict[str, Any]] = field(default_factory=list)
    is_open: bool = True


current: ContextVar[Recording | None] = ContextVar("revline_run", default=None)


def usable_config(config: Any) -> dict[str, Any]:
    if config is None:
        raise RevlineError("content-erased", "The revision's configuration was erased. Activate another.")
    if config.get("extra", {}).get("sourceWithheld") is True:
        raise RevlineError("source-hidden", "The server withholds the configuration. Use a token with the role worker.")
    return dict(config)


def is_provider_trouble(error: BaseException | None, wrappers: int = 0) -> bool:
    """Whether a model's provider answered 429 or 5xx. The same status from elsewhere may be the revision's fault."""
    if error is None or wrappers > MOST_WRAPPERS:
        return False
    if MODEL_ERRORS.isdisjoint(each.__name__ for each in type(error).__mro__):
        return is_provider_trouble(error.__cause__, wrappers + 1)
    status = getattr(error, "status_code", None)
    return isinstance(status, int) and (status == 429 or status >= 500)


def ending(output: object, error: BaseException | None) -> dict[str, Any]:
    if error is not None:
        cause = {"cause": "provider"} if is_provider_trouble(error) else {}
        return {"outcome": "failed", "output": f"{type(error).__name__}: {plain(error)}".removesuffix(": "), **cause}
    return {"outcome": "completed"} if output is None else {"outcome": "completed", "output": plain(output)}


class Run:
    instructions: str
    """The revision's, with its variables filled in."""
    output: Any = None
    """Set it to the run's result."""
    gateway: Gateway | None = None
    """Only a run of `work` has one."""
    source: str = "reported"
    """For a run of `work`, it is "api", "schedule", "webhook", "case" or "test"."""
    _may_write = True

    def __init__(
        self, recording: Recording, monitor: Monitor, agent: str, revision: Revision, mode: Mode, input: Any
    ) -> None:
        self._recording, self._monitor, self._config = recording, monitor, revision.config
        self.id = recording.run_id
        self.agent = agent
        self.revision = revision.number
        self.mode = mode
        self.input = input
        self.stopped = threading.Event()
        """Set when Revline ends a run of `work`, as on a stop or past a limit. The handler should then return."""

    @cached_property
    def config(self) -> dict[str, Any]:
        """The revision's configuration, in a copy that is this run's own."""
        return deepcopy(self._config)

    @property
    def writes(self) -> Literal["real", "simulated"]:
        """What the handler's own tools should do with a write. Revline cannot hold them back."""
        return "real" if self.mode == "live" and self._may_write else "simulated"

    def record(self, steps: object = None, usage: object = None, *, model: str | None = None) -> None:
        """Adds a step or a list of them, and a usage or a list of them. It never raises, and never waits.

        Tokens count for `model`, or else for the model that the usage names, or else for the configuration's.
        """
        self._recording.steps.extend([plain(step) for step in _listed(steps)])
        configured, *_ = _listed(self._config.get("model") or "unknown")
        for item in _listed(usage):
            try:
                self._recording.usage.append(read_usage(item, model, configured))
            except RevlineError as error:
                self._monitor.report(error)


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, (list, tuple, deque)) else [value]
