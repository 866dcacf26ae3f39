"""Does one of the JOBS of sdks.js, and fails unless all of it was recorded."""

import json
import sys
import threading
import time

from revline_sdk import Revline

with open(sys.argv[1], "rb") as file:
    job = json.load(file)
agents, runs, scores, source = job["agents"], job["runs"], job.get("scores"), job.get("source")
revline = Revline()


def answer(run):
    for step in job["steps"]:
        run.record(step)
    if scores:
        revline.score(run.id, "helpful", True)
    return f"Paid {run.input}"


if source:
    # The process does not wait for its last claim, which is never cut off and so takes two seconds.
    threading.Thread(target=lambda: revline.work(agents[0], answer, sources=[source]), daemon=True).start()
    while revline.stats.sent < runs:
        time.sleep(0.002)
else:
    for index in range(runs):
        with revline.run(agents[index % len(agents)], conversation="c") as run:
            run.output = answer(run)
revline.close(120)
assert revline.stats.sent == (2 * runs if scores else runs)
