"""Reads the token counts of Revline, OpenAI, Anthropic, Pydantic AI and LangChain, as objects or as dicts."""

from collections.abc import Mapping
from typing import Any

from ._problems import RevlineError
from ._values import present

INPUT = ("inputTokens", "input_tokens", "prompt_tokens")
OUTPUT = ("outputTokens", "output_tokens", "completion_tokens")
CACHED = (
    "cachedInputTokens",
    "cached_input_tokens",
    "cache_read_tokens",
    "cache_read_input_tokens",
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "input_token_details.cache_read",
)
# Anthropic counts these apart from its input tokens. The others include them, as Revline does.
BESIDE_INPUT = ("cache_read_input_tokens", "cache_creation_input_tokens")


def read_usage(usage: object, model: str | None, configured_model: str) -> dict[str, Any]:
    read, written = _count(usage, *INPUT), _count(usage, *OUTPUT)
    if read is None and written is None:
        raise RevlineError("invalid", f"This {type(usage).__name__} holds no token counts, so its usage is left out.")
    if _count(usage, "prompt_tokens") is None:  # Gateways pass Anthropic's names on beside OpenAI's total.
        read = (read or 0) + sum(_count(usage, name) or 0 for name in BESIDE_INPUT)
    return present(
        model=str(model or _field(usage, "model") or configured_model),
        inputTokens=read,
        outputTokens=written or 0,
        cachedInputTokens=_count(usage, *CACHED) or None,
    )


def _count(usage: object, *paths: str) -> int | None:
    for path in paths:
        value = _field(usage, path)
        if isinstance(value, (int, float)) and 0 <= value < 2**53:
            return int(value)
    return None


def _field(value: object, path: str) -> object:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    return value
