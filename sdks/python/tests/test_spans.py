import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import set_span_in_context
from support import PATIENCE, until


@pytest.fixture
def tracer(revline):
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(revline.span_processor)
    return provider.get_tracer("test")


def call_model(tracer, tokens, parent=None, **more):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.usage.input_tokens": tokens,
        "gen_ai.usage.output_tokens": 1,
    }
    span = tracer.start_span("chat", parent, attributes=attributes | more)
    span.end()
    return span


def test_each_run_gets_the_spans_that_start_inside_it(server, revline, agent, tracer):
    async def one(tokens):
        async with revline.run(agent, input=tokens) as run:
            await asyncio.sleep(0)
            with tracer.start_as_current_span("request") as parent, ThreadPoolExecutor() as pool:
                span = pool.submit(call_model, tracer, tokens, set_span_in_context(parent)).result()
            assert span.attributes["revline.run"] == run.id
        assert "revline.run" not in call_model(tracer, 1000).attributes
        return (tokens, tokens, f"{span.context.trace_id:032x}")

    async def both():
        return await asyncio.gather(one(10), one(20))

    expected = asyncio.run(both())
    assert revline.flush(PATIENCE)
    assert sorted((it["input"], it["usage"]["inputTokens"], it["traceId"]) for it in server.runs(agent)) == expected


def test_a_run_is_kept_without_spans_that_are_too_large(server, revline, agent, tracer, errors):
    with revline.run(agent) as run:
        call_model(tracer, 10, padding="x" * 3_000_000)

    assert revline.flush(PATIENCE)
    assert (server.run(run.id)["status"], errors) == ("completed", ["too-large"])


def test_a_claimed_run_gets_its_spans(server, revline, agent, tracer):
    run = server.call(f"POST /agents/{agent}/runs")["id"]

    async def handler(run):
        call_model(tracer, 10)
        await revline.aclose(0)

    revline.work(agent, handler, concurrency=1)
    assert until(lambda: server.run(run)["usage"])["inputTokens"] == 10
