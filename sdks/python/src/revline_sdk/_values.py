"""Turns whatever an application hands over into JSON that the server takes."""

import dataclasses
import json
import math
from collections import deque
from collections.abc import Mapping, Set
from datetime import date, time
from enum import Enum
from typing import Any

DEEPEST = 64
LARGEST_EXACT_INTEGER = 2**53 - 1

_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def encode(value: object) -> bytes:
    return utf8(_encoder.encode(value))


def utf8(text: str) -> bytes:
    """Half of a surrogate pair, which the server refuses, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def present(**fields: object) -> dict[str, Any]:
    """The server takes a field that is left out, and refuses one that is null."""
    return {name: value for name, value in fields.items() if value is not None}


def plain(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """A copy that later changes do not reach. It never raises, and never consumes an iterator."""
    if value is None or type(value) in (str, bool):
        return value
    try:
        return _converted(value, parents)
    except Exception:
        return f"[unreadable {type(value).__name__}]"


def _converted(value: Any, parents: tuple[int, ...]) -> Any:
    if isinstance(value, Enum):
        return plain(value.value, parents)
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_EXACT_INTEGER else str(value)
    if isinstance(value, float):
        if LARGEST_EXACT_INTEGER < abs(value) < 1e17:  # Written out, these read as long integers.
            return str(int(value))
        return value if math.isfinite(value) else None
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="backslashreplace")
    if isinstance(value, (date, time)):
        return value.isoformat()
    if id(value) in parents:
        return "[circular]"
    if len(parents) >= DEEPEST:
        return "[nested too deeply]"
    content = _content(value)
    inner = (*parents, id(value))
    if isinstance(content, Mapping):
        return {str(plain(key, inner)): plain(item, inner) for key, item in content.items()}
    if isinstance(content, (list, tuple, Set, deque)):
        return [plain(item, inner) for item in content]
    return str(value) if content is value else plain(content, inner)


def _content(value: Any) -> Any:
    if isinstance(value, (dict, list, type)):
        return value
    if hasattr(value, "model_dump"):  # Pydantic
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.name[0] != "_"}
    if hasattr(value, "tolist"):  # NumPy
        return value.tolist()
    return value
