import pytest
from support import PATIENCE, attempt, spooled, until

from revline_sdk import _releases
from revline_sdk._rules import gets_candidate


def stored(state_dir):
    return list(state_dir.glob("*/release-*"))


def test_an_activation_a_rollback_and_a_pause_arrive_by_long_poll(server, revline, proxy, agent):
    assert attempt(revline, agent) == "Be brief."
    until(lambda: any("waitSeconds" in path for path in proxy.paths))

    server.activate(agent, instructions="Second.")
    until(lambda: attempt(revline, agent) == "Second.")
    server.call(f"POST /agents/{agent}/rollback")
    until(lambda: attempt(revline, agent) == "Be brief.")
    server.call(f"POST /agents/{agent}/stop")
    until(lambda: attempt(revline, agent) == "agent-paused")
    server.call(f"POST /agents/{agent}/resume")
    until(lambda: attempt(revline, agent) == "Be brief.")


def test_a_first_run_prefers_a_fresh_release_to_the_stored_one(server, connect, run_earlier, agent, monkeypatch):
    run_earlier()
    server.activate(agent, instructions="Second.")
    monkeypatch.setattr(_releases, "WAIT_WITH_STORED_SECONDS", PATIENCE)

    assert attempt(connect(), agent) == "Second."


def test_in_an_outage_the_stored_release_serves_and_the_run_keeps_its_revision(
    server, connect, run_earlier, proxy, agent
):
    run_earlier()
    proxy.is_down = True
    server.activate(agent, instructions="Second.")

    revline = connect()
    with revline.run(agent) as run:
        assert run.instructions == "Be brief."
    proxy.is_down = False
    until(lambda: revline.flush(PATIENCE))
    assert (server.run(run.id)["revision"], server.run(run.id)["stale"]) == (1, True)


@pytest.mark.parametrize("damaged", [b"", b'{"position": 1}', b"[]"])
def test_with_no_usable_release_an_outage_refuses_runs_until_it_ends(
    connect, run_earlier, proxy, agent, state_dir, monkeypatch, damaged
):
    run_earlier()
    stored(state_dir)[0].write_bytes(damaged)
    monkeypatch.setattr(_releases, "WAIT_WITHOUT_SECONDS", 0.05)
    proxy.is_down = True

    revline = connect()
    assert attempt(revline, agent) == "unreachable"
    proxy.is_down = False
    until(lambda: attempt(revline, agent) == "Be brief.")


def test_a_revoked_token_deletes_the_release_and_keeps_the_spool(server, connect, revline, proxy, agent, state_dir):
    with revline.run(agent) as run:
        assert stored(state_dir)
        server.call(f"DELETE /members/app-{agent}")

    until(lambda: attempt(revline, agent) == "unauthenticated")
    assert not revline.close(PATIENCE)
    until(lambda: not stored(state_dir))
    assert spooled(state_dir)
    until(connect(token=server.token).flush)
    assert server.run(run.id)["status"] == "completed"


def test_a_token_that_may_read_but_not_report_is_refused_runs_until_it_may(revline, proxy, agent, state_dir):
    proxy.instead = (403, b'{"code": "forbidden", "detail": "An auditor may not report."}', {})
    attempt(revline, agent)
    assert not revline.flush(PATIENCE)
    assert (attempt(revline, agent), stored(state_dir)) == ("forbidden", [])

    proxy.instead = None
    assert revline.flush(PATIENCE)
    assert attempt(revline, agent) == "Be brief." and stored(state_dir)


def test_an_unknown_agent_is_refused(revline):
    assert attempt(revline, "no-such-agent") == "not-found"


def test_a_withheld_configuration_is_refused_and_not_stored(server, connect, revline, agent, state_dir):
    editor = connect(token=server.call("POST /members", name=f"ed-{agent}", role="editor")["token"])
    assert attempt(editor, agent) == "source-hidden"
    assert not stored(state_dir)
    assert attempt(revline, agent) == "Be brief."


def test_a_rollout_is_assigned_offline_as_the_server_would(server, connect, run_earlier, proxy, agent, monkeypatch):
    server.call(f"POST /agents/{agent}/revisions", config={"instructions": "Candidate."})
    server.call(f"POST /agents/{agent}/revisions/2/rollout", phases=[{"percent": 50}])
    salt = server.call(f"GET /agents/{agent}/release")["rollout"]["salt"]
    run_earlier()
    monkeypatch.setattr(_releases, "WAIT_WITH_STORED_SECONDS", 0)
    proxy.is_down = True

    revline = connect()
    for conversation in [None] * 20 + [f"chat-{number}" for number in range(20)]:
        with revline.run(agent, conversation=conversation) as run:
            is_candidate = gets_candidate(salt, conversation or run.id, 50)
            assert (run.revision, run.instructions) == ((2, "Candidate.") if is_candidate else (1, "Be brief."))
    proxy.is_down = False
    until(revline.flush)
    # The server counts a run only if its position and its arm fit. A conversation is counted once it has been quiet.
    alone = sum(run["revision"] == 2 and not run["conversation"] for run in server.runs(agent))
    assert server.call(f"GET /agents/{agent}/rollout")["phases"][0]["counted"] == alone
