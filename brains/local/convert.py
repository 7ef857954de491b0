"""Quantise a known model's published weights, where the hub does not serve its ready GGUF.

The weights are three times the size of the result, so they are converted as they arrive and never
reach the disk.
"""

import hashlib
import json
import math
import os
import shutil
from contextlib import closing
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, BinaryIO

import gguf
import numpy as np

from ovos_skill_agent.brains.local.download import HubFile, NotServed, download, partial_file
from ovos_skill_agent.brains.local.machine import require_free_memory
from ovos_skill_agent.brains.local.weights import ByteReader, Tensor, list_tensors
from ovos_skill_agent.understanding.embedder import Report

_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_WEIGHTS = "model.safetensors"

_Quantization = gguf.GGMLQuantizationType
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
_HEADS = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
_VALUES_AT_ONCE = 1 << 21
_WORKING_MEMORY = 400_000_000


def convert_from_hub(repository: str, target: Path, report: Report) -> None:
    shards = _shards(repository)
    require_free_memory("converting it", _WORKING_MEMORY)
    tensors = [tensor for shard in shards for tensor in list_tensors(shard)]
    if not tensors:
        raise ValueError("there are no weights to convert")
    version = hashlib.sha256("".join(shard.version for shard in shards).encode())
    partial = partial_file(target, version.hexdigest(), sum(map(_written_size, tensors)))
    folder = target.parent / "weights"
    for name in _DESCRIPTIONS:
        if not (folder / name).is_file():
            download(repository, name, folder / name, report)
    _write(folder, tensors, partial, report)
    partial.replace(target)
    shutil.rmtree(folder)


def _shards(repository: str) -> list[HubFile]:
    """Found without a listing of the repository, which some mirrors do not give."""
    try:
        return [HubFile(repository, _WEIGHTS)]
    except NotServed:
        index = json.loads(b"".join(HubFile(repository, f"{_WEIGHTS}.index.json").chunks(0)))
        return [HubFile(repository, name) for name in sorted(set(index["weight_map"].values()))]


def _pieces(tensor: Tensor) -> list[Tensor]:
    """The runs of rows that are read, quantised and written in one step."""
    if len(tensor.shape) == 1 or _heads_key(tensor):
        return [tensor]
    # A multiple of the alignment, so that only a tensor's last piece is padded.
    return tensor.split(_aligned(_VALUES_AT_ONCE // tensor.shape[1]))


def _write(folder: Path, tensors: list[Tensor], partial: Path, report: Report) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    pieces = [piece for tensor in tensors for piece in _pieces(tensor)]
    with partial.open("r+b") as file:
        written = _resume(file, _header(folder, config, tensors), pieces)
        begun = {piece.source for piece in pieces[:written]}
        done, total = (sum(piece.size for piece in some) for some in (pieces[:written], pieces))
        for source, group in groupby(pieces[written:], lambda piece: piece.source):
            run = list(group)
            start = run[0].start if source in begun else 0
            with closing(ByteReader(source, start)) as reader:
                reader.read(run[0].start - start)
                for piece in run:
                    file.write(_quantise(piece, reader.read(piece.size), config))
                    file.flush()
                    os.fsync(file.fileno())
                    done += piece.size
                    report("converting the weights", done, total)
                if reader.is_damaged():
                    partial.unlink()
                    raise OSError(f"{source.name} arrived damaged and was discarded")


def _resume(file: BinaryIO, header: bytes, pieces: list[Tensor]) -> int:
    """How many pieces an earlier run has written. The file is left ready for the next.

    Only bytes after a piece prove that it was synced, and so has outlasted a power cut.
    """
    if file.read(len(header)) != header:
        file.seek(0)
        file.write(header)
        file.truncate()
    starts = list(accumulate(map(_written_size, pieces[:-1]), initial=len(header)))
    size = file.seek(0, os.SEEK_END)
    count = sum(start < size for start in starts[1:])
    file.truncate(file.seek(starts[count]))
    return count


def _quantise(piece: Tensor, data: bytearray, config: dict[str, Any]) -> bytes:
    bits = np.frombuffer(data, np.uint16).reshape(piece.shape)
    if key := _heads_key(piece):
        # The hub stores each head's rotary halves apart, and llama.cpp interleaved.
        bits = bits.reshape(config[key], 2, -1, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
    floats = (bits.astype(np.uint32) << 16).view(np.float32)
    return _padded(gguf.quantize(floats, _kind(piece)).tobytes())


def _heads_key(tensor: Tensor) -> str | None:
    return _HEADS.get(tensor.name.split(".")[-2])


def _kind(tensor: Tensor) -> _Quantization:
    """Blocks become Q4_0, the fastest type on AVX2 and NEON; the embeddings keep eight bits."""
    if len(tensor.shape) == 1:
        return _Quantization.F32
    return _Quantization.Q8_0 if "embed" in tensor.name else _Quantization.Q4_0


def _written_size(tensor: Tensor) -> int:
    return _aligned(math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, _kind(tensor))))


def _aligned(size: int) -> int:
    return gguf.GGUFWriter.ggml_pad(size, gguf.GGUF_DEFAULT_ALIGNMENT)


def _padded(data: bytes) -> bytes:
    return data.ljust(_aligned(len(data)), b"\0")


def _header(folder: Path, config: dict[str, Any], tensors: list[Tensor]) -> bytes:
    """All that precedes the tensors. The library writes it only to a file of its own."""
    architecture = config["model_type"]
    if architecture not in _PRE_TOKENIZERS:
        raise ValueError(f"a model of the type {architecture} cannot be converted")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with closing(gguf.GGUFWriter(folder / "header", architecture)) as writer:
        _describe(writer, config)
        _add_vocabulary(writer, folder, architecture)
        for tensor in tensors:
            name = str(names.get_name(tensor.name, try_suffixes=(".weight",)))
            size = _written_size(tensor)
            writer.add_tensor_info(name, tensor.shape, np.dtype("f4"), size, _kind(tensor))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
    return _padded((folder / "header").read_bytes())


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


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, architecture: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    by_id = {at: (text, gguf.TokenType.NORMAL) for text, at in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        by_id[added["id"]] = added["content"], kind
    tokens, types = zip(*(by_id[at] for at in range(len(by_id))), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[architecture])
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    if architecture == "smollm3":
        writer.add_add_bos_token(False)  # its configuration names one that its prompts never have
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
