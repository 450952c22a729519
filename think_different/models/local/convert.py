"""Converts SmolLM and Granite safetensors to GGUF, one tensor at a time and without torch."""

import json
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import gguf
import numpy as np
from numpy.typing import NDArray

Quantization = Literal["Q4_0", "Q8_0"]

# For each model type, the steps that its tokenizer splits text by, and llama.cpp's name for them.
_TOKENIZERS = {
    "llama": (["Digits", "ByteLevel"], "smollm"),
    "smollm3": (["Split", "ByteLevel"], "llama-bpe"),
    "granite": (["ByteLevel"], "refact"),
}
_NUMPY_DTYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_MALFORMED_INPUT = (AttributeError, LookupError, TypeError, ValueError, gguf.QuantError)
_MAX_HEADER_BYTES = 100_000_000


class UnsupportedError(Exception):
    """A model that the converter cannot handle. The message names the part at fault."""


@dataclass(frozen=True, slots=True)
class ModelConfig:
    """The JSON files that describe a Hugging Face model and its tokenizer."""

    config: dict[str, Any]
    tokenizer: dict[str, Any]
    tokenizer_config: dict[str, Any]

    @classmethod
    def parse(
        cls, config: bytes, tokenizer: bytes, tokenizer_config: bytes, template: bytes = b""
    ) -> Self:
        try:
            settings = cls(json.loads(config), json.loads(tokenizer), json.loads(tokenizer_config))
            if template:
                settings.tokenizer_config["chat_template"] = template.decode()
            settings._check()
        except _MALFORMED_INPUT as error:
            raise UnsupportedError(repr(error)) from error
        return settings

    def _check(self) -> None:
        if self.config.get("model_type") not in _TOKENIZERS:
            raise UnsupportedError(f"model_type {self.config.get('model_type')}")
        for key in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config"):
            if self.config.get(key):
                raise UnsupportedError(key)
        if self.rope.get("rope_type", "default") != "default":
            raise UnsupportedError("rope_parameters")
        # llama.cpp takes it that every fourth layer has no rotary embedding.
        if self.config.get("no_rope_layer_interval", 4) != 4:
            raise UnsupportedError("no_rope_layer_interval")
        first = self.tokenizer.get("pre_tokenizer") or {}
        splitters = [step.get("type") for step in first.get("pretokenizers", [first])]
        if splitters != _TOKENIZERS[self.config["model_type"]][0]:
            raise UnsupportedError("tokenizer.json")
        if not isinstance(self.tokenizer_config.get("chat_template"), str):
            raise UnsupportedError("no chat_template")

    @property
    def rope(self) -> dict[str, Any]:
        return self.config.get("rope_parameters") or self.config

    @property
    def heads(self) -> int:
        return int(self.config["num_attention_heads"])

    @property
    def kv_heads(self) -> int:
        return int(self.config.get("num_key_value_heads") or self.heads)


@dataclass(frozen=True, slots=True)
class _Tensor:
    """A tensor's place in a safetensors file, under its GGUF name."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    path: Path
    offset: int

    def read(self) -> NDArray[np.float32]:
        values = np.fromfile(
            self.path, _NUMPY_DTYPES[self.dtype], math.prod(self.shape), offset=self.offset
        ).reshape(self.shape)
        if self.dtype != "BF16":
            return values.astype(np.float32)
        # numpy has no bfloat16, which is the upper half of a float32.
        wide = values.astype(np.uint32)
        wide <<= 16
        return wide.view(np.float32)

    def ggml_type(self, quantization: Quantization) -> gguf.GGMLQuantizationType:
        if len(self.shape) == 1:
            return gguf.GGMLQuantizationType.F32
        is_embedding = self.name in ("token_embd.weight", "output.weight")
        return gguf.GGMLQuantizationType["Q8_0" if is_embedding else quantization]


def write_gguf(
    output: Path,
    title: str,
    settings: ModelConfig,
    weights: Sequence[Path],
    quantization: Quantization,
    on_progress: Callable[[float], None],
) -> None:
    writer = gguf.GGUFWriter(output, settings.config["model_type"])
    try:
        writer.add_name(title)
        writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantization}"])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        _add_dimensions(writer, settings)
        _add_tokenizer(writer, settings)
        tensors = [tensor for path in weights for tensor in _list_tensors(path, settings)]
        _write_tensors(writer, tensors, settings, quantization, on_progress)
    except _MALFORMED_INPUT as error:
        raise UnsupportedError(repr(error)) from error
    finally:
        writer.close()
    with output.open("rb+") as written:
        os.fsync(written.fileno())


def _add_dimensions(writer: gguf.GGUFWriter, settings: ModelConfig) -> None:
    config = settings.config
    head_size = config.get("head_dim") or config["hidden_size"] // settings.heads
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(settings.heads)
    writer.add_head_count_kv(settings.kv_heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(settings.rope.get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, settings: ModelConfig) -> None:
    model = settings.tokenizer["model"]
    size = settings.config["vocab_size"]
    tokens = [f"[PAD{number}]" for number in range(size)]
    types = [gguf.TokenType.UNUSED] * size
    for token, number in model["vocab"].items():
        tokens[number], types[number] = token, gguf.TokenType.NORMAL
    for added in settings.tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], types[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_TOKENIZERS[settings.config["model_type"]][1])
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])
    writer.add_bos_token_id(settings.config["bos_token_id"])
    writer.add_eos_token_id(settings.config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings.tokenizer_config["chat_template"])


def _list_tensors(path: Path, settings: ModelConfig) -> Iterator[_Tensor]:
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(header_size, _MAX_HEADER_BYTES)))
    header.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, settings.config["num_hidden_layers"])
    for source_name, entry in header.items():
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if name is None or entry["dtype"] not in _NUMPY_DTYPES:
            raise UnsupportedError(f"{source_name} ({entry['dtype']})")
        offset = 8 + header_size + entry["data_offsets"][0]
        yield _Tensor(name, tuple(entry["shape"]), entry["dtype"], path, offset)


def _write_tensors(
    writer: gguf.GGUFWriter,
    tensors: list[_Tensor],
    settings: ModelConfig,
    quantization: Quantization,
    on_progress: Callable[[float], None],
) -> None:
    for tensor in tensors:
        target = tensor.ggml_type(quantization)
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, target)
        writer.add_tensor_info(tensor.name, shape, np.dtype(np.uint8), math.prod(shape), target)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    done = 0
    total = sum(math.prod(tensor.shape) for tensor in tensors)
    on_progress(0)
    for tensor in tensors:
        values = tensor.read()
        if tensor.name.endswith("attn_q.weight"):
            values = _interleave(values, settings.heads)
        elif tensor.name.endswith("attn_k.weight"):
            values = _interleave(values, settings.kv_heads)
        writer.write_tensor_data(gguf.quantize(values, tensor.ggml_type(quantization)))
        done += values.size
        on_progress(done / total)


def _interleave(values: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Reorder rows for RoPE: transformers pairs a head's halves, and llama.cpp adjacent rows."""
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
