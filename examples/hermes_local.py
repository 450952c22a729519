"""A local model that writes Hermes-style <tool_call> tags, on a server that does not parse them.

think-different export-tools --format hermes-chatml --output system.txt
python hermes_local.py http://localhost:8080/v1 MODEL "Should we shard the database?"
"""

import json
import re
import sys
from pathlib import Path

from openai import OpenAI

from think_different import call_tool


def respond(written):
    try:
        call = json.loads(written, strict=False)
        result = call_tool(call["name"], call.get("arguments", {}))
    except (ValueError, KeyError, TypeError):
        result = 'Error: a tool call is one JSON object, with "name" and "arguments".'
    return f"<tool_response>\n{result}\n</tool_response>"


base_url, model, question = sys.argv[1:]
client = OpenAI(base_url=base_url, api_key="unused")
# A chat server writes the ChatML frame itself.
system = re.sub(r"<\|im_start\|>system|<\|im_end\|>", "", Path("system.txt").read_text()).strip()
messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]

for _ in range(30):
    completion = client.chat.completions.create(model=model, messages=messages)
    reply = completion.choices[0].message.content or ""
    calls = re.findall(r"<tool_call>(.*?)</tool_call>", reply, re.DOTALL)
    if not calls:
        print(reply)
        break
    messages.append({"role": "assistant", "content": reply})
    messages.append({"role": "user", "content": "\n".join(map(respond, calls))})
else:
    sys.exit("No answer after 30 rounds.")
