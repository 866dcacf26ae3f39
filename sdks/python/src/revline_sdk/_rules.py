"""What the server and every SDK must compute alike. All are held to sdks/vectors.json."""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from ._problems import RevlineError
from ._values import utf8

PLACEHOLDER = re.compile(r"\{\{([^{}]+)\}\}")


def render(config: Mapping[str, Any], values: Mapping[str, str]) -> str:
    declared = {name: values.get(name, default) for name, default in config.get("variables", {}).items()}
    if missing := sorted(name for name, value in declared.items() if value is None):
        raise RevlineError("missing-variable", f"The run lacks a value for these variables: {', '.join(missing)}.")
    return PLACEHOLDER.sub(lambda found: declared.get(found[1], found[0]), config["instructions"])


def bucket(salt: str, unit: str) -> int:
    return int.from_bytes(sha256(utf8(f"{salt}:{unit}")).digest()[:4], "big") % 10_000


def gets_candidate(salt: str, unit: str, percent: float) -> bool:
    return bucket(salt, unit) < 100 * percent
