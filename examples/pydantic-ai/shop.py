"""The agent itself, which knows nothing of Revline. OPENAI_BASE_URL and OPENAI_API_KEY say where its model is."""

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

Agent.instrument_all()


def find_order(order: str) -> str:
    """Says where an order is."""
    return f"Order {order} was shipped on Monday."


def support_agent(model: str, instructions: str) -> Agent[None, str]:
    """`model` is a configuration's, such as "openai:gpt-4o"."""
    return Agent(OpenAIChatModel(model.split(":", 1)[-1]), instructions=instructions, tools=[find_order])
