"""Prints one line of recorded.jsonl: the spans that a real instrumentation emits against a scripted model.

    pip install 'pydantic-ai-slim[openai]' openai-agents httpx opentelemetry-sdk opentelemetry-instrumentation-openai-v2 \
        opentelemetry-util-genai==0.4b0 openinference-instrumentation-openai openinference-instrumentation-openai-agents \
        anthropic openinference-instrumentation-anthropic langchain langchain-openai openinference-instrumentation-langchain
    python record.py FORM
"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

SYSTEM, QUESTION, ANSWER = "Never refund twice.", "Where is order 1001?", "It has shipped."
FIND = {"name": "find_order", "arguments": '{"order":1001}'}


def chat_completion(is_answered):
    call = {"content": None, "tool_calls": [{"id": "c1", "type": "function", "function": FIND}]}
    message = {"role": "assistant", **({"content": ANSWER} if is_answered else call)}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop" if is_answered else "tool_calls"}],
        "usage": {**usage, "prompt_tokens_details": {"cached_tokens": 40}},
    }


def response(is_answered):
    text = {"type": "output_text", "text": ANSWER, "annotations": []}
    message = {"type": "message", "id": "m1", "role": "assistant", "status": "completed", "content": [text]}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    details = {"input_tokens_details": {"cached_tokens": 40}, "output_tokens_details": {"reasoning_tokens": 0}}
    return {
        "object": "response",
        "created_at": 1,
        "status": "completed",
        "output": [message if is_answered else {"type": "function_call", "id": "f1", "call_id": "c1", **FIND}],
        "tools": [],
        "usage": {**usage, **details},
    }


def message(is_answered):
    call = {"type": "tool_use", "id": "c1", "name": FIND["name"], "input": json.loads(FIND["arguments"])}
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": ANSWER} if is_answered else call],
        "stop_reason": "end_turn" if is_answered else "tool_use",
        "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10},
    }


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        is_answered = b"shipped" in self.rfile.read(int(self.headers["content-length"]))
        answer = {"responses": response, "messages": message}.get(self.path.split("/")[-1], chat_completion)(is_answered)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": f"r{is_answered:d}", "model": "gpt-4o-2024-08-06", **answer}).encode())

    def log_message(self, *_):
        pass


def find_order(order: int) -> dict:
    """Finds an order."""
    return {"status": "shipped"}


def pydantic_ai():
    from pydantic_ai import Agent

    Agent.instrument_all()
    agent = Agent("openai-chat:gpt-4o", instructions=SYSTEM, tools=[find_order])
    return json.loads(agent.run_sync(QUESTION, conversation_id="talk-1").all_messages_json())


def openai_agents(api="responses"):
    import agents
    from openinference.instrumentation import using_attributes
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    agents.set_trace_processors([])
    agents.set_default_openai_api(api)
    OpenAIAgentsInstrumentor().instrument()
    agent = agents.Agent("refunds", instructions=SYSTEM, model="gpt-4o", tools=[agents.function_tool(find_order)])
    with using_attributes(session_id="talk-1", user_id="ann"):
        return agents.Runner.run_sync(agent, QUESTION).to_input_list()


def own_loop():
    from openai import OpenAI

    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
    with trace.get_tracer("shop").start_as_current_span("answer"):
        messages.append(OpenAI().chat.completions.create(model="gpt-4o", messages=messages).choices[0].message)
        messages.append({"role": "tool", "tool_call_id": "c1", "content": json.dumps(find_order(1001))})
        OpenAI().chat.completions.create(model="gpt-4o", messages=messages)


def anthropic_loop():
    from anthropic import Anthropic
    from openinference.instrumentation.anthropic import AnthropicInstrumentor

    AnthropicInstrumentor().instrument()
    client = Anthropic(base_url=os.environ["OPENAI_BASE_URL"], api_key="none")
    messages = [{"role": "user", "content": QUESTION}]
    ask = {"model": "gpt-4o", "max_tokens": 100, "system": SYSTEM, "messages": messages}
    with trace.get_tracer("shop").start_as_current_span("answer"):
        messages.append({"role": "assistant", "content": client.messages.create(**ask).content})
        result = {"type": "tool_result", "tool_use_id": "c1", "content": json.dumps(find_order(1001))}
        messages.append({"role": "user", "content": [result]})
        client.messages.create(**ask)


def langchain():
    from langchain.agents import create_agent
    from openinference.instrumentation.langchain import LangChainInstrumentor

    LangChainInstrumentor().instrument()
    agent = create_agent("openai:gpt-4o", tools=[find_order], system_prompt=SYSTEM)
    agent.invoke({"messages": [QUESTION]}, {"configurable": {"thread_id": "talk-1"}})


def instrument_openai_for_openinference():
    from openinference.instrumentation.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()


def instrument_openai_for_gen_ai():
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()


FORMS = {
    "pydantic-ai": [pydantic_ai],
    "pydantic-ai over openinference": [instrument_openai_for_openinference, pydantic_ai],
    "openai-agents": [openai_agents],
    "openai-agents with chat completions": [lambda: openai_agents("chat_completions")],
    "openai-agents over openinference": [instrument_openai_for_openinference, openai_agents],
    "openai with openinference": [instrument_openai_for_openinference, own_loop],
    "anthropic with openinference": [anthropic_loop],
    "langchain": [langchain],
    "langchain over openinference": [instrument_openai_for_openinference, langchain],
    "openai with gen_ai": [instrument_openai_for_gen_ai, own_loop],
}

server = HTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ.update(OPENAI_BASE_URL=f"http://127.0.0.1:{server.server_port}/v1", OPENAI_API_KEY="none")
provider, exporter = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)

messages = [step() for step in FORMS[sys.argv[1]]][-1]
spans = [
    {
        "spanId": f"{span.context.span_id:016x}",
        **({"parentSpanId": f"{span.parent.span_id:016x}"} if span.parent else {}),
        "name": span.name,
        "startTimeUnixNano": str(span.start_time),
        "endTimeUnixNano": str(span.end_time),
        "attributes": dict(span.attributes),
    }
    for span in exporter.get_finished_spans()
]
print(json.dumps({"form": sys.argv[1], "spans": spans, "messages": messages}))
