"""Tool calls in each backend's own format, and what must go back with them."""

import json

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

import think_different
from tests.models.test_provider_hosted import CLAUDE, claude, responses, typed
from tests.scripts import write
from tests.server import Raw, Say, Server
from think_different.models.overflow import OVERFLOW, window_in


@pytest.fixture(autouse=True)
def project(home):
    write({"a.txt": "alpha", "b.txt": "beta"})


def piece(name=None, arguments=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


A, B = '{"path": "a.txt"}', '{"path": "b.txt"}'
DIALECTS = {
    "in pieces, interleaved": [
        piece("read_file", "", index=0, id="x"),
        piece("read_file", B[:4], index=1, id="y"),
        piece(None, A, index=0),
        piece(None, B[4:], index=1),
    ],
    "always index 0": [
        piece("read_file", A, index=0, id="x"),
        piece("read_file", B, index=0, id="y"),
    ],
    "no index and no id": [piece("read_file", A), piece("read_file", B)],
    "arguments as objects": [
        piece("read_file", json.loads(v), index=n) for n, v in enumerate((A, B))
    ],
    "the name in every piece": [
        piece("read_file", A[:4], index=0, id="x"),
        piece("read_file", A[4:], index=0, id="x"),
        piece("read_file", B, index=1, id="y"),
    ],
}


def second_request(*deltas, finish="tool_calls"):
    replies = iter([Say(deltas, finish=finish), "Done."])
    with Server(lambda body: next(replies)) as server:
        result = think_different.think("Why?", "off", model="m", base_url=server.url, workspace=".")
    assert result.answer == "Done."
    return server.requests[1]["messages"][1:]


@pytest.mark.parametrize("finish", ["tool_calls", "stop"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_servers_calls_are_read_in_any_dialect(dialect, finish):
    call, *results = second_request(*DIALECTS[dialect], finish=finish)
    assert [result["content"] for result in results] == ["a.txt\n1: alpha", "b.txt\n1: beta"]
    ids = [each["id"] for each in call["tool_calls"]]
    assert ids == [result["tool_call_id"] for result in results] and len({*ids}) == 2


def test_signatures_and_reasoning_go_back_with_the_call():
    signature = {"google": {"thought_signature": "c2ln"}}
    detail = {"type": "reasoning.text", "index": 0}
    call, _ = second_request(
        {"reasoning_content": "I ", "reasoning_details": [detail | {"text": "I "}]},
        {
            "reasoning_content": "look",
            "reasoning_details": [detail | {"text": "look", "signature": "s"}],
        },
        piece("read_file", A, index=0, id="x", extra_content=signature),
    )
    assert (call["tool_calls"][0]["extra_content"], call["reasoning_content"]) == (
        signature,
        "I look",
    )
    assert call["reasoning_details"] == [detail | {"text": "I look", "signature": "s"}]


def test_a_call_that_was_cut_off_gets_an_error_and_goes_back_as_valid_json():
    call, result = second_request(piece("read_file", A[:9], index=0, id="x"), finish="length")
    assert call["tool_calls"][0]["function"]["arguments"] == "{}"
    assert "not a JSON object" in result["content"]


def test_anthropic_gets_its_signed_thinking_back_and_what_was_read_is_cached(hosted):
    start, *_, ending, stop = claude([], stop="tool_use")
    tool = {"type": "tool_use", "id": "toolu_1", "name": "read_file", "input": {}}
    blocks = [
        ({"type": "thinking", "thinking": "hm", "signature": ""}, "signature", "signature", "c2ln"),
        (tool, "input_json", "partial_json", A),
    ]
    calling = [start]
    for index, (block, kind, key, value) in enumerate(blocks):
        calling += [
            typed("content_block_start", index=index, content_block=block),
            typed("content_block_delta", index=index, delta={"type": f"{kind}_delta", key: value}),
            typed("content_block_stop", index=index),
        ]
    replies = iter(
        [[*calling, ending, stop], claude(["Result: 1"]), claude(["<answer>1</answer>"])]
    )
    with hosted(None) as server:
        server.script = lambda body: Raw(next(replies))
        result = think_different.think("Why?", "cot", mode="run", model=CLAUDE, workspace=".")
    assert (result.status, result.answer) == ("complete", "1")
    first, second, last = server.requests
    assert [tool["name"] for tool in first["tools"]] == ["list_files", "search", "read_file"]
    _, call, returned = second["messages"]
    assert call["content"][0]["signature"] == "c2ln" and call["content"][1]["id"] == "toolu_1"
    assert "1: alpha" in str(returned) and returned["content"][0]["tool_use_id"] == "toolu_1"
    opening, read, own = last["messages"][0]["content"]
    assert opening == first["messages"][0]["content"][0] and "1: alpha" in read["text"]
    assert "cache_control" in read and "cache_control" not in own


def test_openai_gets_the_result_of_its_call(hosted):
    item = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "read_file"}
    created, completed = responses([])
    added = typed(
        "response.output_item.added",
        item=item | {"arguments": A},
        output_index=0,
        sequence_number=1,
    )
    replies = iter([[created, added, completed], responses(["Done."])])
    with hosted(None) as server:
        server.script = lambda body: Raw(next(replies))
        result = think_different.think("Why?", "off", model="openai:gpt-5", workspace=".")
    returned = server.requests[1]["input"][-1]
    assert (result.answer, returned["call_id"]) == ("Done.", "c1") and "1: alpha" in str(returned)


def test_a_model_object_can_look_unless_its_profile_has_no_tools():
    def reply(messages, info):
        if messages[1:]:
            return ModelResponse([TextPart(messages[-1].parts[0].content)])
        return ModelResponse([ToolCallPart("search", {"pattern": "beta"})])

    result = think_different.think("Why?", "off", model=FunctionModel(reply), workspace=".")
    assert result.answer == "b.txt\n1: beta"
    toolless = FunctionModel(reply, model_name="plain", profile={"supports_tools": False})
    with pytest.raises(ValueError, match="plain cannot call tools"):
        think_different.think("Why?", "off", model=toolless, workspace=".")


@pytest.mark.parametrize(
    "refusal",
    [
        "This model's maximum context length is 32768 tokens. However, you requested 70000 tokens",
        "prompt is too long: 70000 tokens > 32768 maximum",
        "input length and `max_tokens` exceed context limit: 30000 + 8000 > 32768",
        "The prompt (length 70000) is longer than the maximum model length of 32768.",
        "request (70000 tokens) exceeds the available context size (32768 tokens)",
        "{'type': 'exceed_context_size_error', 'n_prompt_tokens': 70000, 'n_ctx': 32768}",
        "the model is loaded with context length of only 32768 tokens",
        "This model's maximum prompt length is 32,768 but the request contains 70000 tokens.",
        "Prompt contains 70000 tokens, too large for model with 32768 maximum context length",
        "The input token count (70000) exceeds the maximum number of tokens allowed (32768).",
    ],
)
def test_a_refusal_gives_the_size_of_the_context(refusal):
    assert OVERFLOW.search(refusal) and window_in(refusal) == 32768
