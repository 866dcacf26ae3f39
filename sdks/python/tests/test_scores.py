import uuid

import pytest
from support import PATIENCE, spooled, until

from revline_sdk import Stats, _sender


def scores(server, run_id):
    return {score["name"]: score["value"] for score in server.call(f"GET /runs/{run_id}/evaluation")["scores"]}


def test_scores_follow_their_run_through_an_outage_and_the_last_one_holds(server, revline, proxy, agent, state_dir):
    proxy.instead = (502, b"", {})
    with revline.run(agent) as run:
        revline.score(run.id, "helpful", False)
        assert not spooled(state_dir)
    revline.score(run.id, "helpful", True, "Thanks!")
    revline.score(uuid.UUID(run.id), "stars", 4.5)
    proxy.instead = None

    until(revline.flush)
    assert scores(server, run.id) == {"helpful": True, "stars": 4.5}


def test_a_score_waits_for_a_run_on_another_machine_and_no_later_one_overtakes_it(
    server, connect, proxy, agent, tmp_path, monkeypatch
):
    monkeypatch.setattr(_sender, "TICK_SECONDS", 0.01)
    here, there = connect(), connect(state_dir=tmp_path / "there")
    with there.run(agent) as run:
        here.score(run.id, "stars", 1)
        assert not here.flush(PATIENCE)
    assert there.flush(PATIENCE)
    here.score(run.id, "stars", 5)
    here.score(last := uuid.uuid4(), "stars", 3)

    until(lambda: any(str(last) in path for path in proxy.paths))
    here.flush(PATIENCE)
    assert scores(server, run.id) == {"stars": 5}


@pytest.mark.parametrize(("value", "code"), [(float("nan"), "invalid"), (1, "not-found")])
def test_a_score_that_can_never_be_recorded_is_counted(revline, errors, monkeypatch, value, code):
    monkeypatch.setattr(_sender, "PATIENCE_SECONDS", 0)
    revline.score(uuid.uuid4(), "stars", value)

    assert revline.flush(PATIENCE)
    assert (revline.stats, errors) == (Stats(refused=1), [code])
