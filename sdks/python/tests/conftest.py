import itertools
from pathlib import Path

import pytest
from support import PATIENCE, Proxy, Server

from revline_sdk import Revline

numbers = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--hide-agent-source") as running:
        yield running


@pytest.fixture
def agent(server):
    name = f"refunds-{next(numbers)}"
    config = {"instructions": "Be {{tone}}.", "variables": {"tone": "brief"}, "model": "openai:gpt-4o"}
    server.call("POST /agents", name=name, config=config)
    return name


@pytest.fixture
def token(server, agent):
    return server.call("POST /members", name=f"app-{agent}", role="worker", agents=[agent])["token"]


@pytest.fixture
def proxy(server):
    with Proxy(server.url) as running:
        yield running


@pytest.fixture
def state_dir(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def errors():
    """The codes that `on_error` has heard."""
    return []


@pytest.fixture
def connect(proxy, token, state_dir, errors):
    clients = []

    def connected(**options):
        usual = {"url": proxy.url, "token": token, "state_dir": state_dir}
        clients.append(Revline(**usual | {"on_error": lambda error: errors.append(error.code)} | options))
        return clients[-1]

    yield connected
    for client in clients:
        client.close(0)


@pytest.fixture
def revline(connect):
    return connect()


@pytest.fixture
def run_earlier(connect, agent):
    """Makes one run with a client that then closes, and gives its id."""

    def once():
        earlier = connect()
        with earlier.run(agent) as run:
            pass
        earlier.close(PATIENCE)
        return run.id

    return once


@pytest.fixture
def environment(proxy, token, state_dir):
    """For an application in a process of its own."""
    source = Path(__file__).parents[1] / "src"
    return {
        "PYTHONPATH": str(source),
        "REVLINE_URL": proxy.url,
        "REVLINE_TOKEN": token,
        "REVLINE_STATE_DIR": str(state_dir),
    }
