"""Quantise a known model's published weights, where the hub does not serve its ready GGUF.

The weights are three times the size of the result, so they are converted as they arrive and never
reach the disk.
"""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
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


@dataclass(frozen=True)
class _Rows:
    """Some rows of a tensor: what is read, quantised and written in one step."""

    source: HubFile
    tensor: Tensor
    rows: range

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.rows), *self.tensor.shape[1:])

    @property
    def start(self) -> int:
        return self.tensor.start + 2 * self.rows.start * math.prod(self.shape[1:])

    @property
    def written_size(self) -> int:
        """With the padding that follows a tensor."""
        size = _quantised_size(self.tensor, self.shape)
        if self.rows.stop < self.tensor.shape[0]:
            return size
        return size + _padding(_quantised_size(self.tensor, self.tensor.shape))


def convert_from_hub(repository: str, target: Path, report: Report) -> None:
    pieces = _plan(_shards(repository))
    version = hashlib.sha256("".join(piece.source.version for piece in pieces).encode())
    partial = partial_file(target, version.hexdigest(), sum(one.written_size for one in pieces))
    folder = target.parent / "weights"
    for name in _DESCRIPTIONS:
        if not (folder / name).is_file():
            download(repository, name, folder / name, report)
    _write(folder, pieces, partial, report)
    partial.replace(target)
    shutil.rmtree(folder)


def _shards(repository: str) -> list[HubFile]:
    """Found without a listing of the repository, which some mirrors do not give."""
    try:
        return [HubFile(repository, _WEIGHTS)]
    except NotServed:
        index = json.loads(b"".join(HubFile(repository, f"{_WEIGHTS}.index.json").chunks(0)))
        return [HubFile(repository, name) for name in sorted(set(index["weight_map"].values()))]


def _plan(sources: Sequence[HubFile]) -> list[_Rows]:
    require_free_memory("converting it", _WORKING_MEMORY)
    pieces = []
    for source in sources:
        for tensor in list_tensors(source):
            rows = range(tensor.shape[0])
            whole = len(tensor.shape) == 1 or _heads_key(tensor)
            step = len(rows) if whole else _VALUES_AT_ONCE // tensor.shape[1]
            pieces += [_Rows(source, tensor, rows[at : at + step]) for at in rows[::step]]
    if not pieces:
        raise ValueError("there are no weights to convert")
    return pieces


def _write(folder: Path, pieces: list[_Rows], partial: Path, report: Report) -> None:
    config = _load(folder / "config.json")
    tensors = list(dict.fromkeys(piece.tensor for piece in pieces))
    header = _header(folder, config, tensors, partial.with_suffix(".header.part"))
    total = sum(2 * math.prod(tensor.shape) for tensor in tensors)
    with partial.open("r+b") as file:
        left = pieces[_resume(file, header, pieces) :]
        done = total - sum(2 * math.prod(piece.shape) for piece in left)
        for source, group in groupby(left, lambda piece: piece.source):
            run = list(group)
            from_the_top = run[0] is next(piece for piece in pieces if piece.source is source)
            with closing(ByteReader(source, 0 if from_the_top else run[0].start)) as reader:
                reader.read(run[0].start if from_the_top else 0)
                for piece in run:
                    data = reader.read(2 * math.prod(piece.shape))
                    file.write(_quantise(piece, data, config).ljust(piece.written_size, b"\0"))
                    file.flush()
                    os.fsync(file.fileno())
                    done += len(data)
                    report("converting the weights", done, total)
                if reader.is_damaged():
                    partial.unlink()
                    raise OSError(f"{source.name} arrived damaged and was discarded")


def _resume(file: BinaryIO, header: bytes, pieces: list[_Rows]) -> int:
    """How many pieces an earlier run has written. The file is left ready for the next.

    Only bytes after a piece prove that it was synced, and so has outlasted a power cut.
    """
    if file.read(len(header)) != header:
        file.seek(0)
        file.write(header)
        file.truncate()
    size, end, count = file.seek(0, os.SEEK_END), len(header), 0
    while count < len(pieces) - 1 and end + pieces[count].written_size < size:
        end += pieces[count].written_size
        count += 1
    file.truncate(file.seek(end))
    return count


def _quantise(piece: _Rows, data: bytearray, config: dict[str, Any]) -> bytes:
    bits = np.frombuffer(data, np.uint16).reshape(piece.shape)
    if key := _heads_key(piece.tensor):
        # The hub stores each head's rotary halves apart, and llama.cpp interleaved.
        bits = bits.reshape(config[key], 2, -1, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
    floats = (bits.astype(np.uint32) << 16).view(np.float32)
    return gguf.quantize(floats, _kind(piece.tensor)).tobytes()


def _heads_key(tensor: Tensor) -> str | None:
    return _HEADS.get(tensor.name.split(".")[-2])


def _kind(tensor: Tensor) -> _Quantization:
    """Blocks become Q4_0, the fastest type on AVX2 and NEON; the embeddings keep eight bits."""
    if len(tensor.shape) == 1:
        return _Quantization.F32
    return _Quantization.Q8_0 if "embed" in tensor.name else _Quantization.Q4_0


def _quantised_size(tensor: Tensor, shape: tuple[int, ...]) -> int:
    return math.prod(gguf.quant_shape_to_byte_shape(shape, _kind(tensor)))


def _padding(size: int) -> int:
    return -size % gguf.GGUF_DEFAULT_ALIGNMENT


def _header(folder: Path, config: dict[str, Any], tensors: list[Tensor], scratch: Path) -> bytes:
    """All that precedes the tensors. The library writes it only to a file of its own."""
    architecture = config["model_type"]
    if architecture not in _PRE_TOKENIZERS:
        raise ValueError(f"a model of the type {architecture} cannot be converted")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    try:
        with closing(gguf.GGUFWriter(scratch, architecture)) as writer:
            _describe(writer, config)
            _add_vocabulary(writer, folder, architecture)
            for tensor in tensors:
                name = str(names.get_name(tensor.name, try_suffixes=(".weight",)))
                size = _quantised_size(tensor, tensor.shape)
                writer.add_tensor_info(name, tensor.shape, np.dtype("f4"), size, _kind(tensor))
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
        header = scratch.read_bytes()
    finally:
        scratch.unlink(missing_ok=True)
    return header + bytes(_padding(len(header)))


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
    tokens, types = zip(*_tokens(_load(folder / "tokenizer.json")), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[architecture])
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    if architecture == "smollm3":
        writer.add_add_bos_token(False)  # its configuration names one that its prompts never have
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _tokens(tokenizer: dict[str, Any]) -> Iterator[tuple[str, gguf.TokenType]]:
    by_id = {at: (text, gguf.TokenType.NORMAL) for text, at in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        by_id[added["id"]] = added["content"], kind
    return (by_id[at] for at in range(len(by_id)))


def _load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
