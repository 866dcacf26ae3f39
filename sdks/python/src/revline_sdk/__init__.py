"""Puts an agent that runs in your own code under Revline."""

from ._client import Revline
from ._problems import RevlineError, Stats
from ._reporting import RunContext
from ._run import Gateway, Run

__all__ = ["Gateway", "Revline", "RevlineError", "Run", "RunContext", "Stats"]
