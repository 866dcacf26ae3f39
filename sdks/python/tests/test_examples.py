"""The examples, with the real Pydantic AI and OpenTelemetry, against a stand-in for the model."""

import json
import subprocess
import sys

import pytest
from support import ROOT, Loopback, play, until

ANSWER = "It was shipped on Monday."


class Model(Loopback):
    """Speaks OpenAI's chat completions. It calls a tool, and then answers."""

    def answer(self, method, path, body, headers):
        self.messages = json.loads(body)["messages"]
        call = {"id": "c1", "type": "function", "function": {"name": "find_order", "arguments": '{"order": "2001"}'}}
        has_result = self.messages[-1]["role"] == "tool"
        message = {"role": "assistant"} | ({"content": ANSWER} if has_result else {"tool_calls": [call]})
        completion = {
            "id": "1",
            "object": "chat.completion",
            "created": 1,
            "model": "gpt-4o",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop" if has_result else "tool_calls"}],
            "usage": {"prompt_tokens": 12, "completion_tokens": 7, "total_tokens": 19},
        }
        return 200, json.dumps(completion).encode(), {"Content-Type": "application/json"}


@pytest.mark.parametrize("script", ["with_sdk.py", "with_exporter.py"])
def test_an_example_makes_one_run_with_its_transcript_and_usage(server, revline, agent, environment, script):
    server.activate(agent, instructions="Find the customer's order.", model="openai:gpt-4o")
    with Model() as model:
        settings = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"}
        settings["PYTHONDONTWRITEBYTECODE"] = "1"
        done = play(environment | settings, ROOT / "examples/pydantic-ai" / script, agent, "Where is order 2001?")

    assert (done.returncode, done.stdout.strip()) == (0, ANSWER)
    assert model.messages[0] == {"role": "system", "content": "Find the customer's order."}
    [run] = until(lambda: revline.flush() and server.runs(agent))
    assert (run["source"], run["status"], run["revision"], run["output"]) == ("reported", "completed", 2, ANSWER)
    assert (run["usage"]["inputTokens"], run["usage"]["outputTokens"]) == (24, 14)
    transcript = json.dumps(server.steps(run["id"]))
    assert transcript.count("Order 2001 was shipped") == transcript.count("Where is order 2001?") == 1
    assert "Find the customer" not in transcript


def test_the_package_installs_with_its_types_and_needs_nothing_else(tmp_path):
    offline = ["--no-index", "--no-build-isolation", "--no-compile", "--target", tmp_path]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, ROOT / "sdks/python"], check=True)

    assert (tmp_path / "revline_sdk/py.typed").exists()
    assert play({"PYTHONPATH": str(tmp_path)}, "-S", "-c", "from revline_sdk import Revline").returncode == 0
