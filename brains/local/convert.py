"""Quantise the default model's published weights, where the hub does not serve its ready GGUF."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from ovos_skill_agent.brains.local.download import Report

SOURCES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

_Q4, _Q8 = gguf.GGMLQuantizationType.Q4_0, gguf.GGMLQuantizationType.Q8_0
_ROWS_AT_ONCE = 1024  # keeps the working memory within what a Pi has to spare


def convert(folder: Path, target: Path, report: Report) -> None:
    """Blocks become Q4_0, the fastest type on AVX2 and NEON; the embeddings keep eight bits."""
    config = _load(folder / "config.json")
    partial = target.with_name(f"{target.name}.part")
    writer = gguf.GGUFWriter(partial, "llama")
    _describe(writer, config)
    _add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    tensors = _tensors(folder / "model.safetensors")
    for count, (source, bits) in enumerate(tensors.items(), 1):
        name = str(names.get_name(source, try_suffixes=(".weight",)))
        if head_count := heads.get(source.split(".")[-2]):
            # The hub stores each head's rotary halves apart, and llama.cpp interleaved.
            halves = bits.reshape(head_count, 2, -1, bits.shape[1])
            bits = halves.swapaxes(1, 2).reshape(bits.shape)
        if bits.ndim == 1:
            writer.add_tensor(name, _floats(bits))
        else:
            kind = _Q8 if "embed" in source else _Q4
            rows = range(0, len(bits), _ROWS_AT_ONCE)
            blocks = [gguf.quantize(_floats(bits[at : at + _ROWS_AT_ONCE]), kind) for at in rows]
            writer.add_tensor(name, np.concatenate(blocks), raw_dtype=kind)
        report("converting", count, len(tensors))
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = _load(folder / "tokenizer.json")
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    control = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _tensors(path: Path) -> dict[str, np.ndarray]:
    """Each tensor's bfloat16 bits, mapped from the file and not yet read."""
    data = np.memmap(path, dtype=np.uint8, mode="r")
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    tensors = {}
    for name, entry in json.loads(data[8:body].tobytes()).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, and only BF16 can be converted")
        start, end = entry["data_offsets"]
        tensors[name] = data[body + start : body + end].view(np.uint16).reshape(entry["shape"])
    return tensors


def _floats(bits: np.ndarray) -> np.ndarray:
    return (np.asarray(bits, dtype=np.uint32) << 16).view(np.float32)


def _load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
