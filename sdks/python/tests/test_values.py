"""What real code passes to `run.record` and `run.output`."""

import dataclasses
import datetime
import decimal
import enum

import anthropic.types
import openai.types
import openai.types.responses
import pydantic
import pydantic_ai.messages
import pydantic_ai.usage
import pytest
from support import PATIENCE

from revline_sdk._usage import read_usage


class Colour(str, enum.Enum):
    RED = "red"


class Refund(pydantic.BaseModel):
    amount: decimal.Decimal
    day: datetime.date
    key: pydantic.SecretStr


@dataclasses.dataclass
class Order:
    refunds: tuple
    colour: Colour


class Broken:
    def __str__(self):
        raise RuntimeError


def test_any_value_is_recorded(server, revline, agent):
    loop, deep, chunks = [], [], iter("abc")
    loop.append(loop)
    for _ in range(2000):
        deep = [deep]
    refund = Refund(amount="1.50", day="2027-01-04", key="secret")
    cases = [
        (
            Order((refund,), Colour.RED),
            {"refunds": [{"amount": "1.50", "day": "2027-01-04", "key": "**********"}], "colour": "red"},
        ),
        ([float("nan"), float("-inf"), 1.5, 1e300, True], [None, None, 1.5, 1e300, True]),
        ([2**53 - 1, 2**63 + 1, 2.0**53 + 2], [2**53 - 1, "9223372036854775809", "9007199254740994"]),
        ("é".encode() + b"\xff", "é\\xff"),
        ("half \ud83d, NUL \0, line\u2028\n", "half \ufffd, NUL \0, line\u2028\n"),
        ({1: {2}, Colour.RED: None}, {"1": [2], "red": None}),
        (loop, ["[circular]"]),
        (Broken(), "[unreadable Broken]"),
    ]
    with revline.run(agent, input=deep) as run:
        run.record([given for given, _ in cases])
        run.output = {"chunks": chunks}

    assert revline.flush(PATIENCE)
    assert server.steps(run.id) == [recorded for _, recorded in cases]
    assert "[nested too deeply]" in str(server.run(run.id)["input"])
    assert list(chunks) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "usage",
    [
        openai.types.CompletionUsage(
            prompt_tokens=100, completion_tokens=7, total_tokens=107, prompt_tokens_details={"cached_tokens": 60}
        ),
        openai.types.responses.ResponseUsage.construct(
            input_tokens=100, output_tokens=7, input_tokens_details={"cached_tokens": 60}
        ),
        anthropic.types.Usage(
            input_tokens=10, output_tokens=7, cache_read_input_tokens=60, cache_creation_input_tokens=30
        ),
        pydantic_ai.usage.RunUsage(input_tokens=100, output_tokens=7, cache_read_tokens=60, cache_write_tokens=30),
        {"input_tokens": 100, "output_tokens": 7, "input_token_details": {"cache_read": 60}},
        {"prompt_tokens": 100, "completion_tokens": 7, "cache_read_input_tokens": 60},
        {"inputTokens": 100, "outputTokens": 7, "cachedInputTokens": 60},
    ],
)
def test_usage_is_read_with_cached_tokens_among_the_input(usage):
    expected = {"model": "configured", "inputTokens": 100, "outputTokens": 7, "cachedInputTokens": 60}
    assert read_usage(usage, None, "configured") == expected
    assert read_usage(usage, "named", "configured")["model"] == "named"


def test_unreadable_usage_is_reported_and_the_run_is_kept(server, revline, agent, errors):
    request = pydantic_ai.messages.ModelRequest.user_text_prompt("Hello")
    with revline.run(agent) as run:
        run.record(request, {"input_tokens": float("nan")})

    assert revline.flush(PATIENCE)
    assert (server.run(run.id)["usage"], errors) == (None, ["invalid"])
    assert "Hello" in str(server.steps(run.id))
