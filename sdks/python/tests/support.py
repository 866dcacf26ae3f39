"""The real server, started from dist, and what stands around it on loopback."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from revline_sdk import RevlineError

ROOT = Path(__file__).parents[3]
PATIENCE = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return value


def attempt(revline, agent, **options):
    """Makes a run, and gives its instructions or the code of its refusal."""
    try:
        with revline.run(agent, **options) as run:
            return run.instructions
    except RevlineError as error:
        return error.code


def play(environment, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=3 * PATIENCE
    )
    print(done.stderr)
    return done


def spooled(state_dir):
    return list(state_dir.glob("*/spool/*"))


def exchange(url, method, path, body, headers):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)) as connection:
        connection.request(method, path, body, headers)
        answer = connection.getresponse()
        return answer.status, answer.read(), {"ETag": answer.headers["ETag"]} if answer.headers["ETag"] else {}


class Server:
    def __init__(self, folder, *flags):
        self.folder, self.flags = folder, flags

    def __enter__(self):
        output = self.folder / "output"
        command = ["node", ROOT / "dist/apps/cli/main.js", "serve", "--port", "0", "--data", "data", *self.flags]
        with output.open("w") as log:
            env = {"PATH": os.environ["PATH"]}
            self.process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)
        try:
            found = until(lambda: re.search(r"http://127.0.0.1:\d+\s", output.read_text()) or self.process.poll())
            if self.process.poll():
                pytest.fail(f"The server did not start. Has `npm run build` run?\n{output.read_text()}")
        except BaseException:
            self.__exit__()
            raise
        self.url = found[0].strip()
        self.token = (self.folder / "data/admin-token").read_text().strip()
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def call(self, route, **body):
        method, path = route.split()
        sent = json.dumps(body) if body else None
        headers = {"Authorization": f"Bearer {self.token}"}
        status, text, _ = exchange(self.url, method, f"/v1/workspaces/default{path}", sent, headers)
        assert status < 300, text
        return json.loads(text or "null")

    def activate(self, agent, **config):
        return self.call(f"POST /agents/{agent}/revisions", config=config, activate=True)

    def run(self, run_id):
        return self.call(f"GET /runs/{run_id}")

    def runs(self, agent):
        return self.call(f"GET /runs?agent={agent}&limit=1000")["items"]

    def steps(self, run_id):
        return [item["step"] for item in self.call(f"GET /runs/{run_id}/steps?limit=1000")["items"]]


class Loopback:
    """An HTTP server whose `answer` gives a status, a body and headers, or None to hang up."""

    def __enter__(self):
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(OSError, HTTPException):
                    body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                    if reply := answer(self.command, self.path, body, dict(self.headers)):
                        status, text, headers = reply
                        self.send_response(status)
                        for header in (headers | {"Content-Length": len(text)}).items():
                            self.send_header(*header)
                        self.end_headers()
                        self.wfile.write(text)

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class Proxy(Loopback):
    """Stands in front of the server, and fails on request."""

    def __init__(self, target):
        self.target = target
        self.is_down = False
        self.instead = None
        """Its own answer to each POST."""
        self.lose_answer_to = None
        """The end of a path. The next such request reaches the server, and its answer is lost."""
        self.paths = []

    def answer(self, method, path, body, headers):
        self.paths.append(path)
        if self.is_down:
            return None
        if self.instead and method == "POST":
            return self.instead
        reply = exchange(self.target, method, path, body, headers)
        if self.lose_answer_to and path.endswith(self.lose_answer_to):
            self.lose_answer_to = None
            return None
        return None if self.is_down else reply
