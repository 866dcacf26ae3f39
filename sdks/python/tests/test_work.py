import asyncio
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PATIENCE, until

from revline_sdk import RevlineError, _work


@pytest.fixture
def serve(revline, agent, monkeypatch):
    monkeypatch.setattr(_work, "CLAIM_SECONDS", 0.2)
    monkeypatch.setattr(_work, "LONGEST_HEARTBEAT_SECONDS", 0.05)
    with ThreadPoolExecutor() as pool:
        working = []

        def start(handler, **options):
            working.append(pool.submit(revline.work, agent, handler, **options))
            return working[-1]

        yield start
        until(lambda: revline.close(0) is not None and all(it.done() for it in working))


def request(server, agent, **body):
    return server.call(f"POST /agents/{agent}/runs", **body)["id"]


def ended(server, run_id):
    return until(lambda: (run := server.run(run_id))["finishedAt"] and run)


def test_claimed_runs_complete_or_fail_and_a_lost_answer_repeats_nothing(server, proxy, serve, agent):
    def handler(run):
        run.record({"role": "assistant", "content": run.instructions}, {"inputTokens": 12, "outputTokens": 7})
        assert run.gateway.token
        return 1 / run.input

    proxy.lose_answer_to = "/steps"
    good, bad = request(server, agent, input=2, variables={"tone": "warm"}), request(server, agent, input=0)
    serve(handler, concurrency=1)

    assert (ended(server, good)["output"], server.run(good)["usage"]["inputTokens"]) == (0.5, 12)
    assert server.steps(good) == [{"role": "assistant", "content": "Be warm."}]
    assert ended(server, bad)["status"] == "failed"
    assert server.run(bad)["output"].startswith("ZeroDivisionError")


def test_a_test_run_is_taken_only_if_named_and_its_writes_are_simulated(server, serve, agent):
    server.call(f"POST /agents/{agent}/promote")
    test = server.call(f"POST /agents/{agent}/revisions/1/test-runs")["id"]
    production = request(server, agent)
    serve(lambda run: run.writes)

    assert ended(server, production)["output"] == "real"
    assert server.run(test)["status"] == "queued"
    serve(lambda run: run.writes, sources=["test"])
    assert ended(server, test)["output"] == "simulated"


@pytest.mark.parametrize("is_async", [False, True])
def test_a_heartbeat_brings_a_stop_to_the_handler(server, serve, agent, is_async):
    heard = threading.Event()

    def waiting(run):
        run.record("begun")
        if run.stopped.wait(PATIENCE):
            heard.set()

    async def awaiting(run):
        run.record("begun")
        try:
            await asyncio.Event().wait()
        finally:
            heard.set()

    run = request(server, agent)
    serve(awaiting if is_async else waiting)
    until(lambda: server.steps(run))
    server.call(f"POST /agents/{agent}/stop")

    assert heard.wait(PATIENCE)


def test_what_is_too_large_is_left_out_and_the_run_completes(server, revline, serve, agent):
    def handler(run):
        run.record(["before", "x" * 600_000, "after"])
        return "x" * 3_000_000

    run = request(server, agent)
    serve(handler)

    assert (ended(server, run)["status"], server.steps(run)) == ("completed", ["before", "after"])
    assert revline.stats.refused == 2


def test_a_refused_token_ends_the_work(server, serve, agent):
    server.call(f"DELETE /members/app-{agent}")

    with pytest.raises(RevlineError, match="unauthenticated"):
        serve(print).result(PATIENCE)


def test_ctrl_c_lets_the_run_in_hand_end(server, agent, environment):
    application = """
import signal, sys, revline_sdk
signal.signal(signal.SIGINT, signal.default_int_handler)
revline_sdk.Revline().work(sys.argv[1], lambda run: input(), concurrency=1)
"""
    run = request(server, agent)
    command = [sys.executable, "-c", application, agent]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: server.run(run)["status"] == "running")
            process.send_signal(signal.SIGINT)
            process.communicate("Done.\n", timeout=PATIENCE)
        finally:
            process.kill()

    assert server.run(run)["output"] == "Done."
