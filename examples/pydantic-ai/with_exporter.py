"""The same agent with no SDK, through a stock OTLP exporter: python with_exporter.py refund-desk 'Where is order 2001?'

It reads its release once, at the start, so it hears of no activation or stop, and fills in no variables.
"""

import json
import os
import sys
from urllib.parse import quote
from urllib.request import Request, urlopen

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from shop import support_agent

agent, question = sys.argv[1:]
workspace = f"{os.environ['REVLINE_URL']}/v1/workspaces/{quote(os.environ.get('REVLINE_WORKSPACE', 'default'))}"
headers = {"Authorization": f"Bearer {os.environ['REVLINE_TOKEN']}"}

with urlopen(Request(f"{workspace}/agents/{quote(agent)}/release", headers=headers), timeout=10) as response:
    active = json.load(response)["active"]

provider = TracerProvider(resource=Resource.create({"revline.agent": agent, "revline.revision": active["number"]}))
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{workspace}/otlp/v1/traces", headers=headers)))
trace.set_tracer_provider(provider)

print(support_agent(active["config"]["model"], active["config"]["instructions"]).run_sync(question).output)
provider.shutdown()
