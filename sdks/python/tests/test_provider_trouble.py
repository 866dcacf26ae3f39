import pytest

from revline_sdk._run import ending


class StatusError(Exception):
    def __init__(self, status_code):
        self.status_code = status_code


class OpenAIError(StatusError):
    pass


class RateLimitError(OpenAIError):
    pass


def wrapped(cause):
    error = RuntimeError("The agent failed")
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (RateLimitError(429), "provider"),
        (wrapped(OpenAIError(529)), "provider"),
        (OpenAIError(400), None),
        (StatusError(503), None),
    ],
)
def test_only_the_429_or_5xx_of_a_model_client_is_put_down_to_the_provider(error, cause):
    assert ending(None, error).get("cause") == cause
