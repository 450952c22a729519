"""OpenAI function calling: the model takes a run's steps, and the harness gates them.

think-different export-tools --format openai --output tools.json
python openai_tools.py MODEL "Should we shard the database?"

The client reads OPENAI_API_KEY, and OPENAI_BASE_URL for another server.
"""

import json
import sys
from pathlib import Path

from openai import OpenAI

from think_different import call_tool

model, question = sys.argv[1:]
client = OpenAI()
tools = json.loads(Path("tools.json").read_text())
messages = [{"role": "user", "content": question}]

for _ in range(30):
    completion = client.chat.completions.create(model=model, messages=messages, tools=tools)
    message = completion.choices[0].message
    if not message.tool_calls:
        print(message.content)
        break
    messages.append(message.model_dump(exclude_none=True))
    for call in message.tool_calls:
        result = call_tool(call.function.name, call.function.arguments)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
else:
    sys.exit("No answer after 30 rounds.")
