"""A Pydantic AI agent under Revline: python with_sdk.py refund-desk 'Where is order 2001?'"""

import asyncio
import sys

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from shop import support_agent

from revline_sdk import Revline

revline = Revline()

# The agent's spans become the run's transcript and usage.
trace.set_tracer_provider(TracerProvider())


async def answer(agent: str, question: str) -> str:
    async with revline.run(agent, input=question) as run:
        result = await support_agent(run.config["model"], run.instructions).run(question)
        run.output = result.output
    return result.output


print(asyncio.run(answer(sys.argv[1], sys.argv[2])))
revline.close()
