"""Turns a folder of Llama-architecture safetensors into one GGUF file, with numpy alone."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from hardwon import progress
from hardwon.models.failure import ModelError
from hardwon.models.model_files import QUANTIZATION, model_parts

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    kind: str
    shape: tuple[int, ...]

    def read(self) -> NDArray[np.float32]:
        stored = np.fromfile(self.file, _STORED_AS[self.kind], math.prod(self.shape), offset=self.offset)
        if self.kind == "BF16":
            # numpy has no bfloat16, which is the top half of a float32.
            stored = (stored.astype("<u4") << 16).view("<f4")
        return stored.astype(np.float32, copy=False).reshape(self.shape)


def check_convertible(folder: Path, label: str) -> None:
    """Refuse a model that this converter would get wrong. It needs no weights, so it can come first."""
    config = _read_json(folder / "config.json")
    tokenizer = _read_json(folder / "tokenizer.json")
    splits = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if config.get("model_type") != "llama":
        raise _unsupported(label, f'its architecture is "{config.get("model_type", "unknown")}"')
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise _unsupported(label, "it scales its rotary positions")
    if config.get("attention_bias") or config.get("mlp_bias") or config.get("quantization_config"):
        raise _unsupported(label, "it has biases or is already quantized")
    if [split["type"] for split in splits] != ["Digits", "ByteLevel"]:
        raise _unsupported(label, "its tokenizer is of another kind")


def convert(folder: Path, target: Path, label: str) -> None:
    """Write the GGUF file one tensor at a time, so that memory holds no more than the largest."""
    check_convertible(folder, label)
    config = _read_json(folder / "config.json")
    tensors = list(_tensors(folder))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    if not tensors:
        raise _unsupported(label, "it has no model.safetensors")

    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config["vocab_size"])
    # With tied embeddings there is no output tensor, and llama.cpp then uses the input's.
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if name is None or tensor.kind not in _STORED_AS:
            raise _unsupported(label, f"it has the {tensor.kind} tensor {tensor.name}")
        kind = _quantization(tensor)
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        with progress.task(f"Converting {label}", sum(math.prod(t.shape) for t in tensors)) as advance:
            for tensor in tensors:
                writer.write_tensor_data(gguf.quantize(_weights(tensor, config), _quantization(tensor)))
                advance(math.prod(tensor.shape))
    finally:
        writer.close()


def _tensors(folder: Path) -> Iterator[_Tensor]:
    for file in model_parts(folder):
        if file.suffix != ".safetensors":
            continue
        with file.open("rb") as stream:
            length = int.from_bytes(stream.read(8), "little")
            if length > file.stat().st_size:
                raise ValueError(f"{file.name} is not a whole safetensors file")
            header = json.loads(stream.read(length))
        for name, entry in header.items():
            if name != "__metadata__" and not name.endswith(".inv_freq"):
                start = 8 + length + entry["data_offsets"][0]
                yield _Tensor(name, file, start, entry["dtype"], tuple(entry["shape"]))


def _quantization(tensor: _Tensor) -> gguf.GGMLQuantizationType:
    if len(tensor.shape) == 1 or tensor.shape[-1] % 32:
        return gguf.GGMLQuantizationType.F32
    # These two lose the most from fewer bits, whatever the rest are given.
    if "embed_tokens" in tensor.name or "lm_head" in tensor.name:
        return gguf.GGMLQuantizationType.Q8_0
    return gguf.GGMLQuantizationType[QUANTIZATION]


def _weights(tensor: _Tensor, config: dict[str, Any]) -> NDArray[np.float32]:
    weights = tensor.read()
    if tensor.name.endswith(("q_proj.weight", "k_proj.weight")):
        # Transformers rotates the two halves of each head; llama.cpp rotates neighbouring pairs.
        halves = weights.reshape(-1, 2, _head_size(config) // 2, weights.shape[1])
        return halves.swapaxes(1, 2).reshape(weights.shape)
    return weights


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{QUANTIZATION}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _read_json(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def _unsupported(label: str, reason: str) -> ModelError:
    return ModelError(
        f"Hardwon cannot convert {label}: {reason}. It converts only models built like SmolLM2. "
        'Name a GGUF file instead, as in "local:owner/repo/file.gguf" or "local:path/to/file.gguf".',
        fatal=True,
    )
