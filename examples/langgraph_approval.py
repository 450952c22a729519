"""A LangGraph node that thinks a plan through, and a gate where a person approves it.

pip install langgraph
python langgraph_approval.py "How do we migrate the orders table?" MODEL [BASE_URL]
"""

import json
import sys
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from think_different import call_tool

task, model, *server = sys.argv[1:]


class State(TypedDict, total=False):
    task: str
    plan: str
    approved: bool


def think(state: State) -> State:
    arguments = {"task": state["task"], "paradigm": "tot", "mode": "run"}
    reply = call_tool("think", arguments, model=model, base_url=server[0] if server else None)
    if not reply.startswith("{"):
        raise RuntimeError(reply)
    result = json.loads(reply)["result"]
    if result["status"] != "complete":
        raise RuntimeError(result["error"])
    return {"plan": result["answer"]}


# A node of its own: LangGraph runs an interrupted node again, and thinking costs model calls.
def approve(state: State) -> State:
    return {"approved": interrupt(state["plan"])}


def act(state: State) -> State:
    print(f"Carrying out: {state['plan']}")
    return {}


builder = StateGraph(State).add_sequence([think, approve]).add_node(act)
builder.add_edge(START, "think")
builder.add_conditional_edges("approve", lambda state: "act" if state["approved"] else END)
graph = builder.compile(checkpointer=InMemorySaver())

thread = {"configurable": {"thread_id": "example"}}
[waiting] = graph.invoke({"task": task}, thread)["__interrupt__"]
agreed = input(f"{waiting.value}\nGo ahead? [y/N] ").strip().lower() == "y"
graph.invoke(Command(resume=agreed), thread)
