"""Turns a folder of safetensors into one GGUF file, for Llama's architecture and two close relatives."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Importing it teaches numpy bfloat16, which most weights are stored in.
import numpy as np
from gguf import GGMLQuantizationType as Precision
from numpy.typing import NDArray
from safetensors import safe_open

from hardwon import progress
from hardwon.models.failure import ModelError
from hardwon.models.model_files import model_parts

# Four bits a weight are twice as fast as eight, but spoil the answers of a model smaller than this.
_WEIGHTS_FOR_FOUR_BITS = 2_000_000_000


@dataclass(frozen=True)
class _Family:
    architecture: gguf.MODEL_ARCH
    # How its tokenizer splits text: the steps in tokenizer.json, and llama.cpp's name for them.
    splits: list[str]
    pre_tokenizer: str


_FAMILIES = {
    "llama": _Family(gguf.MODEL_ARCH.LLAMA, ["Digits", "ByteLevel"], "smollm"),
    "smollm3": _Family(gguf.MODEL_ARCH.SMOLLM3, ["Split", "ByteLevel"], "smaug-bpe"),
    "granite": _Family(gguf.MODEL_ARCH.GRANITE, ["ByteLevel"], "refact"),
}


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    kind: str
    shape: tuple[int, ...]

    def read(self) -> NDArray[np.float32]:
        with safe_open(self.file, "numpy") as stored:
            return np.asarray(stored.get_tensor(self.name), np.float32)


def check_convertible(folder: Path, label: str) -> None:
    """Refuse a model that this converter would get wrong. It needs no weights, so it can come first."""
    config = _read_json(folder / "config.json")
    splitter = _read_json(folder / "tokenizer.json").get("pre_tokenizer") or {}
    splits = [split.get("type") for split in splitter.get("pretokenizers", [splitter])]
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if config.get("model_type") not in _FAMILIES:
        raise _unsupported(label, f'its architecture is "{config.get("model_type", "unknown")}"')
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise _unsupported(label, "it scales its rotary positions")
    if config.get("attention_bias") or config.get("mlp_bias") or config.get("quantization_config"):
        raise _unsupported(label, "it has biases or is already quantized")
    if splits != _FAMILIES[config["model_type"]].splits:
        raise _unsupported(label, "its tokenizer is of another kind")


def convert(folder: Path, target: Path, label: str) -> None:
    """Write the GGUF file one tensor at a time, so that memory holds no more than the largest."""
    check_convertible(folder, label)
    config = _read_json(folder / "config.json")
    family = _FAMILIES[config["model_type"]]
    tensors = list(_tensors(folder))
    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    if not tensors:
        raise _unsupported(label, "it has no model.safetensors")
    weights = sum(math.prod(tensor.shape) for tensor in tensors)
    usual = Precision.Q4_0 if weights >= _WEIGHTS_FOR_FOUR_BITS else Precision.Q8_0

    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{usual.name}"])
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config["vocab_size"], family.pre_tokenizer)
    # With tied embeddings there is no output tensor, and llama.cpp then uses the input's.
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if name is None or tensor.kind not in ("F32", "F16", "BF16"):
            raise _unsupported(label, f"it has the {tensor.kind} tensor {tensor.name}")
        precision = _precision(tensor, usual)
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, precision))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, raw_dtype=precision)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        with progress.task(f"Converting {label}", weights) as advance:
            for tensor in tensors:
                writer.write_tensor_data(gguf.quantize(_weights(tensor, config), _precision(tensor, usual)))
                advance(math.prod(tensor.shape))
    finally:
        writer.close()


def _tensors(folder: Path) -> Iterator[_Tensor]:
    for file in model_parts(folder):
        if file.suffix != ".safetensors":
            continue
        with safe_open(file, "numpy") as stored:
            for name in stored.offset_keys():
                if not name.endswith(".inv_freq"):
                    part = stored.get_slice(name)
                    yield _Tensor(name, file, part.get_dtype(), tuple(part.get_shape()))


def _precision(tensor: _Tensor, usual: Precision) -> Precision:
    if len(tensor.shape) == 1 or tensor.shape[-1] % 32:
        return Precision.F32
    # These two lose the most from fewer bits, whatever the rest are given.
    if "embed_tokens" in tensor.name or "lm_head" in tensor.name:
        return Precision.Q8_0
    return usual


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
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int, pre_tokenizer: str) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _read_json(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def _unsupported(label: str, reason: str) -> ModelError:
    return ModelError(
        f"Hardwon cannot convert {label}: {reason}. It converts only models built like SmolLM2, SmolLM3 "
        "or Granite 3. "
        'Name a GGUF file instead, as in "local:owner/repo/file.gguf" or "local:path/to/file.gguf".',
        fatal=True,
    )
