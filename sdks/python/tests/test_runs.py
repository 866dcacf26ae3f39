import asyncio
import contextvars
import pickle
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PATIENCE, attempt, spooled, until

from revline_sdk import Revline, RevlineError, Stats


def test_a_run_is_recorded_with_all_that_it_was_given(server, revline, agent, state_dir):
    user, messages = uuid.uuid4(), [{"role": "user", "content": "Où?"}]
    labels = {"conversation": 7, "user": user, "tags": ["eu", ""], "trace_id": "t-1"}
    with revline.run(agent, input=messages, variables={"tone": "warm", "other": 1}, **labels) as run:
        assert (run.instructions, run.revision, run.mode, run.writes) == ("Be warm.", 1, "dry-run", "simulated")
        messages.append({"role": "assistant", "content": "Ici."})
        run.record(messages, {"inputTokens": 12, "outputTokens": 7})
        messages[1]["content"] = "changed afterwards"
        run.output = "Ici."

    until(lambda: revline.stats == Stats(sent=1) and not spooled(state_dir))
    expected = {
        "source": "reported",
        "status": "completed",
        "revision": 1,
        "input": [{"role": "user", "content": "Où?"}],
        "output": "Ici.",
        "conversation": "7",
        "user": str(user),
        "tags": ["eu"],
        "traceId": "t-1",
        "variables": {"tone": "warm"},
    }
    recorded = server.run(run.id)
    assert {name: recorded[name] for name in expected} == expected
    assert (recorded["usage"]["inputTokens"], recorded["usage"]["cost"] > 0) == (12, True)
    assert [step["content"] for step in server.steps(run.id)] == ["Où?", "Ici."]


def test_an_exception_fails_the_run_and_goes_on(server, revline, agent):
    with pytest.raises(ValueError, match="No such order"), revline.run(agent) as run:
        raise ValueError("No such order")

    assert revline.flush(PATIENCE)
    assert [(it["id"], it["status"], it["output"]) for it in server.runs(agent)] == [
        (run.id, "failed", "ValueError: No such order")
    ]


def test_a_missing_variable_fails_the_run_before_its_block(server, revline, agent):
    server.activate(agent, instructions="Help {{customer}}.", variables={"customer": None})

    assert attempt(revline, agent, variables={"customer": None}) == "missing-variable"
    assert revline.flush(PATIENCE)
    assert [it["status"] for it in server.runs(agent)] == ["failed"]


def test_a_change_to_the_config_reaches_no_other_run(revline, agent):
    with revline.run(agent) as run:
        run.config["variables"]["tone"] = "rude"

    assert attempt(revline, agent) == "Be brief."


def test_threads_and_tasks_share_a_client(server, revline, agent):
    async def one(number):
        async with revline.run(agent, input=number) as run:
            await asyncio.sleep(0)
            run.output = number

    async def many(first):
        await asyncio.gather(*map(one, range(first, first + 25)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda first: asyncio.run(many(first)), range(0, 100, 25)))

    assert asyncio.run(revline.aclose(PATIENCE))
    assert sorted((it["input"], it["output"]) for it in server.runs(agent)) == [(n, n) for n in range(100)]


def test_the_loop_goes_on_while_a_first_run_waits_and_a_cancelled_run_fails(server, revline, proxy, agent):
    async def main():
        entered = asyncio.Event()

        async def request():
            async with revline.run(agent):
                entered.set()
                await asyncio.Event().wait()

        proxy.is_down = True
        task = asyncio.create_task(request())
        await asyncio.to_thread(until, lambda: proxy.paths)
        assert not task.done()
        proxy.is_down = False
        await asyncio.wait_for(entered.wait(), PATIENCE)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    assert revline.flush(PATIENCE)
    assert [(it["status"], it["output"]) for it in server.runs(agent)] == [("failed", "CancelledError")]


def test_a_run_may_span_a_generator_that_is_resumed_in_other_contexts(server, revline, agent):
    def stream():
        with revline.run(agent) as run:
            yield "Ici"
            run.output = "Ici"

    chunks = stream()
    assert [contextvars.Context().run(next, chunks, None) for _ in range(2)] == ["Ici", None]
    assert revline.flush(PATIENCE)
    assert [it["output"] for it in server.runs(agent)] == ["Ici"]


def test_a_closed_client_starts_again(server, revline, agent):
    attempt(revline, agent)
    assert revline.close(PATIENCE)
    server.activate(agent, instructions="Second.")

    until(lambda: attempt(revline, agent) == "Second.")
    until(lambda: any(it["revision"] == 2 for it in server.runs(agent)))


def test_a_wrong_setting_is_named_at_once(proxy, state_dir, monkeypatch):
    monkeypatch.setenv("REVLINE_TOKEN", "")
    with pytest.raises(RevlineError, match="REVLINE_TOKEN"):
        Revline(proxy.url, state_dir=state_dir)
    with pytest.raises(RevlineError, match="http://") as raised:
        Revline(proxy.url.removeprefix("http://"), "token", state_dir=state_dir)
    assert pickle.loads(pickle.dumps(raised.value)).code == "invalid"
