"""Fetching, converting and running a tiny generated model, from a patched hub."""

import asyncio
import errno
import hashlib
import importlib
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from tests.scripts import job
from think_different.errors import ContextOverflowError, ModelError
from think_different.harness.model import Message, Request
from think_different.harness.requests import Call
from think_different.locales import Text
from think_different.models import Capabilities
from think_different.models.local.blanks import OneOf
from think_different.models.local.cache import gguf_path
from think_different.models.local.model import LocalModel
from think_different.models.local.steps import form_for

for module in ("xllamacpp", "gguf", "huggingface_hub"):
    pytest.importorskip(module, reason="needs the local extra")

import gguf  # noqa: E402
import httpx2  # noqa: E402
import huggingface_hub  # noqa: E402
import numpy as np  # noqa: E402

NAME = "local:acme/tiny"
WIDTH = 64
SPECIAL = ["<|im_start|>", "<|im_end|>"]
# Byte-level BPE shows the 68 unprintable bytes as the characters from U+0100 on.
BYTES = [chr(code) for code in (*range(33, 127), *range(161, 173), *range(174, 324))]
VOCABULARY = [*SPECIAL, *BYTES, "ab"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def tiny_weights():
    shapes = {"embed_tokens": (len(VOCABULARY), WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{n}_layernorm": (WIDTH,) for n in ("input", "post_attention")}
    shapes |= {f"layers.0.self_attn.{n}_proj": (WIDTH, WIDTH) for n in "qo"}
    shapes |= {f"layers.0.self_attn.{n}_proj": (WIDTH // 2, WIDTH) for n in "kv"}
    shapes |= {f"layers.0.mlp.{n}_proj": (WIDTH, WIDTH) for n in ("gate", "up", "down")}
    random = np.random.default_rng(0)
    return {name: random.normal(0, 0.1, shape).astype("<f4") for name, shape in shapes.items()}


def tiny_repository(**config):
    header, data = {}, b""
    for name, values in tiny_weights().items():
        raw = (values.view("<u4") >> 16).astype("<u2").tobytes()
        span = [len(data), len(data) + len(raw)]
        header[f"model.{name}.weight"] = {
            "dtype": "BF16",
            "shape": values.shape,
            "data_offsets": span,
        }
        data += raw
    index = json.dumps(header).encode()
    documents = {
        "config.json": {
            "model_type": "llama",
            "vocab_size": len(VOCABULARY),
            "max_position_embeddings": 512,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "rms_norm_eps": 1e-5,
            "bos_token_id": 0,
            "eos_token_id": 1,
            **config,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
            "added_tokens": [
                {"id": number, "content": token, "special": True}
                for number, token in enumerate(SPECIAL)
            ],
            "model": {"vocab": {t: n for n, t in enumerate(VOCABULARY)}, "merges": ["a b"]},
        },
        "tokenizer_config.json": {"chat_template": TEMPLATE},
    }
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    return files | {"model.safetensors": len(index).to_bytes(8, "little") + index + data}


class Hub:
    def __init__(self):
        self.files = tiny_repository()
        self.downloads = []
        self.online = True
        self.drop_after = None
        self.damage = False

    def __call__(self, request):
        if not self.online:
            raise httpx2.ConnectError("no route")
        if "acme/tiny" not in request.url.path:
            return httpx2.Response(404)
        if request.url.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in self.files]
            return httpx2.Response(200, json={"id": "t", "sha": "0" * 40, "siblings": siblings})
        name = request.url.path.split("/", 5)[5]
        content = self.files[name]
        if request.method == "HEAD":
            etag = hashlib.sha256(content).hexdigest()
            return httpx2.Response(200, headers={"ETag": etag, "Content-Length": str(len(content))})
        if name.endswith(".json"):
            return httpx2.Response(200, content=content)
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        self.downloads.append((name, start))
        return httpx2.Response(206 if start else 200, content=self.body(content[start:]))

    def body(self, content):
        yield content[: self.drop_after][:: -1 if self.damage else 1]
        if self.drop_after:
            self.online, self.drop_after = False, None
            raise httpx2.ReadError("reset")


@pytest.fixture
def hub(monkeypatch, home):
    served = Hub()
    client = httpx2.Client(transport=httpx2.MockTransport(served))
    monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", client)
    # The hub's client reads these from the real home, on import.
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(home / "hf"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_TOKEN_PATH", str(home / "token"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    return served


def quiet(text, fraction):
    pass


@dataclass(frozen=True, kw_only=True)
class FormCall(Call):
    form: tuple


form_for.register(FormCall, lambda call, job: (call.form, None))


def filling(form):
    return {"call": FormCall("x", Text("", ""), None, "", form=form), "job": job("light")}


def complete(name, content, **options):
    deltas = []
    request = Request((Message("user", content),), **options)
    reply = asyncio.run(LocalModel(name, quiet).complete(request, deltas.append))
    assert reply.text == "".join(delta.text for delta in deltas)
    return reply


def test_a_model_is_announced_converted_and_then_found_offline(hub):
    said = []
    path = gguf_path(NAME, lambda text, fraction: said.append((text.en, fraction)))
    assert str(path.parent) in said[0][0]
    assert said[0][1] is None
    assert {("Downloading acme/tiny", 1), ("Converting acme/tiny", 1)} <= set(said)
    assert not (path.parent / "partial").exists()
    hub.online = False
    assert gguf_path(NAME, quiet) == path


def test_conversion_interleaves_the_halves_of_each_head(hub):
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(gguf_path(NAME, quiet)).tensors}
    for kind in "qk":
        tensor = tensors[f"blk.0.attn_{kind}.weight"]
        rows = gguf.dequantize(tensor.data, tensor.tensor_type)
        source = tiny_weights()[f"layers.0.self_attn.{kind}_proj"]
        assert np.allclose(rows[:4], source[[0, 16, 1, 17]], atol=0.01)


def test_a_broken_download_resumes(hub):
    hub.drop_after = 1000
    with pytest.raises(ModelError, match="Check the network"):
        gguf_path(NAME, quiet)
    hub.online = True
    assert gguf_path(NAME, quiet).is_file()
    assert hub.downloads == [("model.safetensors", 0), ("model.safetensors", 1000)]


def test_a_damaged_download_is_discarded(hub):
    hub.damage = True
    with pytest.raises(ModelError, match="damaged"):
        gguf_path(NAME, quiet)
    hub.damage = False
    assert gguf_path(NAME, quiet).is_file()


def test_a_disk_that_fills_during_conversion_leaves_no_model(hub, home, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(gguf.GGUFWriter, "write_tensor_data", full)
        with pytest.raises(ModelError, match="No space left"):
            gguf_path(NAME, quiet)
    assert not list(home.rglob("*.gguf"))
    assert gguf_path(NAME, quiet).is_file()
    assert len(hub.downloads) == 1


def test_refusals_come_before_the_download(hub, monkeypatch):
    with pytest.raises(ModelError, match="no repository acme/other"):
        gguf_path("local:acme/other", quiet)
    with pytest.raises(ModelError, match=r"no file x\.gguf"):
        gguf_path(f"{NAME}:x.gguf", quiet)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(ModelError, match="disk space"):
        gguf_path(NAME, quiet)
    hub.files = tiny_repository(model_type="qwen2")
    with pytest.raises(ModelError, match="model_type qwen2"):
        gguf_path(NAME, quiet)
    assert hub.downloads == []


def test_callers_at_once_download_once(hub):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(gguf_path, [NAME] * 3, [quiet] * 3))) == 1
    assert len(hub.downloads) == 1


def test_the_users_own_copy_is_used_and_kept(hub, home):
    copy = home / "hf/models--acme--tiny/snapshots" / ("0" * 40) / "model.safetensors"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(hub.files["model.safetensors"])
    assert gguf_path(NAME, quiet).is_file()
    assert copy.exists()
    assert hub.downloads == []


def test_the_preferred_gguf_comes_with_all_its_shards(hub):
    shards = [f"m-q4_k_m-0000{number}-of-00002.gguf" for number in (1, 2)]
    hub.files = dict.fromkeys(["m-f16.gguf", "m-q4_0.gguf", *shards], b"GGUF")
    assert gguf_path(NAME, quiet).name == shards[0]
    assert [name for name, _ in hub.downloads] == shards
    assert gguf_path(f"{NAME}:m-f16.gguf", quiet).name == "m-f16.gguf"


def test_a_converted_model_runs_in_silence(hub, capfd):
    form = ("Score: ", OneOf(("1", "10")), "/10")
    reply = complete(NAME, "x" * 10, **filling(form))
    assert reply.text in ("Score: 1/10", "Score: 10/10")
    assert (reply.finish, reply.cost) == ("stop", 0.0)
    # As a special token it would count as one, and not as its ten bytes.
    assert complete(NAME, "<|im_end|>", **filling(form)).input_tokens == reply.input_tokens
    for size in (600, 2_000_000):
        with pytest.raises(ContextOverflowError, match="512"):
            complete(NAME, "x" * size)
    assert capfd.readouterr() == ("", "")


def test_a_schema_becomes_a_grammar_and_replaces_the_form(hub):
    # No object: between its parts a model with random weights may write white space without end.
    schema = {"$ref": "#/$defs/Pick", "$defs": {"Pick": {"enum": ["a", "b"]}}}
    reply = complete(NAME, "Pick.", schema=schema, temperature=0, **filling(("Words",)))
    assert json.loads(reply.text) in ("a", "b")
    assert json.loads(complete(NAME, "Pick.", schema={"enum": [1, 2]}, temperature=0).text) in (
        1,
        2,
    )


def test_a_schema_that_makes_no_grammar_is_dropped(hub, capfd):
    reply = complete(NAME, "Pick.", schema={"type": "nonsense"}, max_tokens=4, temperature=0)
    assert reply.text == complete(NAME, "Pick.", max_tokens=4, temperature=0).text
    assert capfd.readouterr() == ("", "")


def test_checking_and_warming_download_nothing_and_loading_tells_the_context(hub):
    model = LocalModel(NAME, quiet)
    model.warm()
    asyncio.run(model.check())
    assert hub.downloads == []
    assert model.capabilities == Capabilities(
        tools=False, images=False, schema=True, context_tokens=8192
    )
    asyncio.run(model.load())
    assert model.capabilities.context_tokens == 512
    with pytest.raises(ModelError, match="no model file"):
        asyncio.run(LocalModel("local:absent.gguf", quiet).check())


def test_long_calls_take_turns_with_the_context(hub):
    hub.files = tiny_repository(max_position_embeddings=8192)
    model, form = LocalModel(NAME, quiet), (OneOf(("yes",)),)
    requests = [Request((Message("user", letter * 4200),), **filling(form)) for letter in "xy"]

    async def together():
        return await asyncio.gather(*(model.complete(r, lambda _: None) for r in requests))

    assert [reply.text for reply in asyncio.run(together())] == ["yes", "yes"]


def test_a_truncated_file_is_one_message(hub, tmp_path, capfd):
    path = tmp_path / "cut.gguf"
    path.write_bytes(gguf_path(NAME, quiet).read_bytes()[:-5000])
    with pytest.raises(ModelError, match="truncated"):
        complete(f"local:{path}", "Hello")
    assert capfd.readouterr() == ("", "")


def test_a_missing_libgomp_is_named(monkeypatch):
    def fail(name):
        raise ImportError("libgomp.so.1: cannot open shared object file")

    with monkeypatch.context() as patch, pytest.raises(ModelError, match="libgomp1"):
        patch.setattr(importlib, "import_module", fail)
        asyncio.run(LocalModel("local", quiet).check())
