"""An application that runs its own agent: REVLINE_TOKEN=... python3 app.py refund-desk "Where is order 2001?" """
import json, os, sys, urllib.parse, urllib.request

BASE = os.environ.get("REVLINE_URL", "http://127.0.0.1:7450") + "/v1/workspaces/default"
HEADERS = {"Authorization": "Bearer " + os.environ["REVLINE_TOKEN"], "Content-Type": "application/json"}
agent, question = sys.argv[1:]


def post(path, **body):
    with urllib.request.urlopen(urllib.request.Request(BASE + path, json.dumps(body).encode(), HEADERS)) as response:
        return json.load(response)


def answer(config, text):
    """Call your own model here. Its tools are the MCP server at claim["gateway"]."""
    return f"({config.get('title', agent)}) You asked: {text}"


# One call requests the run and starts it. The lease outlasts the work, so it needs no heartbeats.
claim = post(f"/agents/{urllib.parse.quote(agent, safe='')}/runs", input=question, claim=True, leaseSeconds=300)
run, lease = f"/runs/{claim['id']}", claim["lease"]
try:
    output = answer(claim["config"], claim["input"])
    steps = [{"role": "user", "content": question}, {"role": "assistant", "content": output}]
    post(run + "/steps", lease=lease, steps=steps)
    post(run + "/finish", lease=lease, outcome="completed", output=output)
    print(f"Revision {claim['revision']}: {output}")
except Exception as error:
    post(run + "/finish", lease=lease, outcome="failed", output=str(error))
    raise
