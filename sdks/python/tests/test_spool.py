import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PATIENCE, attempt, play, spooled, until

from revline_sdk import Revline, Stats, _sender

APPLICATION = """
import os, signal, sys
from revline_sdk import Revline

revline = Revline()

def serve(count):
    for _ in range(count):
        with revline.run(sys.argv[1]) as run:
            pass
        os.write(1, f"{run.id}\\n".encode())
"""


def ids(server, agent):
    return sorted(run["id"] for run in server.runs(agent))


def test_runs_outlive_an_outage_and_kill_9_of_processes_on_one_folder(
    server, connect, run_earlier, proxy, agent, environment, state_dir
):
    first = run_earlier()
    proxy.is_down = True
    killed = APPLICATION + "serve(150); os.kill(os.getpid(), signal.SIGKILL)"
    with ThreadPoolExecutor() as pool:
        ended = list(pool.map(lambda _: play(environment, "-c", killed, agent), range(3)))

    assert [it.returncode for it in ended] == [-signal.SIGKILL] * 3
    assert {stat.S_IMODE(path.stat().st_mode) for path in [state_dir, *state_dir.rglob("*")]} == {0o700, 0o600}
    proxy.is_down = False
    connect()
    until(lambda: not spooled(state_dir))
    assert ids(server, agent) == sorted([first, *"".join(it.stdout for it in ended).split()])


def test_forked_children_follow_the_release_and_send_their_runs_without_close(server, agent, environment, state_dir):
    forking = """
serve(5)
for _ in range(2):
    if os.fork() == 0:
        serve(5)
        while revline.stats.sent == 0:
            serve(1)
            time.sleep(0.1)
        assert f"revline-{sys.argv[1]}" in [thread.name for thread in threading.enumerate()]
        serve(1)
        sys.exit()
assert [os.wait()[1], os.wait()[1]] == [0, 0]
serve(5)
"""
    patient = f"import threading, time, revline_sdk._process as process; process.FLUSH_SECONDS = {PATIENCE}"
    done = play(environment, "-c", patient + APPLICATION + forking, agent)

    assert done.returncode == 0
    assert ids(server, agent) == sorted(done.stdout.split())
    assert not spooled(state_dir)


def test_a_line_is_written_again_if_another_process_took_its_file(server, connect, agent, monkeypatch):
    monkeypatch.setattr(_sender, "TICK_SECONDS", PATIENCE)
    writer, other = connect(), connect()
    for _ in range(3):
        attempt(writer, agent)
        assert other.flush(PATIENCE)

    assert len(server.runs(agent)) == 3


def test_a_lost_answer_records_nothing_twice(server, revline, proxy, agent, errors):
    proxy.lose_answer_to = "/reports"
    attempt(revline, agent)

    until(lambda: revline.stats.sent)
    assert (len(server.runs(agent)), errors) == (1, ["unreachable"])


@pytest.mark.parametrize("status", [200, 307, 400, 404, 502])
def test_the_page_of_a_proxy_loses_nothing(server, revline, proxy, agent, status):
    proxy.instead = (status, b"<html>", {"Location": f"{proxy.url}/elsewhere"})
    attempt(revline, agent)

    assert not revline.flush(PATIENCE)
    proxy.instead = None
    assert revline.flush(PATIENCE)
    assert len(server.runs(agent)) == 1 and "/elsewhere" not in proxy.paths


def test_a_damaged_line_and_a_torn_one_cost_no_other(server, connect, run_earlier, proxy, agent, state_dir):
    proxy.instead = (502, b"", {})
    run_earlier()
    [file] = spooled(state_dir)
    file.write_bytes(b"\0\0\n" + file.read_bytes() + b'{"id":"torn')
    proxy.instead = None

    revline = connect()
    assert revline.flush(PATIENCE)
    assert (revline.stats, len(server.runs(agent))) == (Stats(sent=1, dropped=1), 1)


def test_a_run_that_is_too_large_is_counted_and_costs_no_other(server, revline, agent, errors):
    for size in (3_000_000, 600_000, 500_000, 500_000, 500_000, 500_000, 500_000):
        assert attempt(revline, agent, input="x" * size) == "Be brief."

    assert revline.flush(PATIENCE)
    assert (revline.stats, errors) == (Stats(sent=5, dropped=1, refused=1), ["too-large"] * 2)


def test_a_full_spool_drops_new_runs_until_there_is_room(server, connect, agent, errors, monkeypatch):
    monkeypatch.setattr(_sender, "TICK_SECONDS", PATIENCE)
    revline = connect(max_spool_bytes=25_000)
    for letter in "abc":
        assert attempt(revline, agent, input=letter * 10_000) == "Be brief."
    assert revline.flush(PATIENCE)
    attempt(revline, agent, input="d" * 10_000)

    assert revline.flush(PATIENCE)
    assert [run["input"][0] for run in server.runs(agent)] == ["a", "b", "d"]
    assert revline.stats.dropped == errors.count("spool-full") == 1


def test_with_an_unwritable_folder_runs_wait_in_memory(server, proxy, token, agent, tmp_path, caplog):
    (tmp_path / "file").touch()
    with Revline(proxy.url, token, state_dir=tmp_path / "file" / "state") as revline:
        assert [attempt(revline, agent) for _ in range(3)] == ["Be brief."] * 3
        assert revline.flush(PATIENCE)

    assert (revline.stats, len(server.runs(agent))) == (Stats(sent=3, unspooled=3), 3)
    assert caplog.text.count("spool-unwritable") == 1


def test_a_token_of_another_scope_leaves_runs_for_the_right_one(server, connect, run_earlier, proxy, agent):
    server.call("POST /agents", name=f"{agent}-b", config={"instructions": "Other."})
    other = server.call("POST /members", name=f"{agent}-b", role="worker", agents=[f"{agent}-b"])["token"]
    proxy.instead = (502, b"", {})
    run_earlier()
    proxy.instead = None

    assert not connect(token=other).close(PATIENCE)
    assert connect().flush(PATIENCE)
    assert len(server.runs(agent)) == 1
