"""How llama.cpp is set up for a model file."""

from pathlib import Path
from typing import Any

SIDE_SLOT, JOB_SLOT = 0, 1
"""The first is for prompts of no job. When the cache is full, llama.cpp empties it first."""

# SmolLM3's own template holds today's date, which would void the saved instructions every night.
# An empty block of reasoning turns its reasoning off.
_SMOLLM3_TEMPLATE = (
    "{% for turn in messages %}"
    "{{ '<|im_start|>' + turn.role + '\\n' }}"
    "{{ '<think>\\n\\n</think>\\n' if turn.role == 'assistant' else '' }}"
    "{{ turn.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' if add_generation_prompt else '' }}"
)


def options_for(model: Path) -> dict[str, Any]:
    """Fields of llama.cpp's parameters."""
    options = {
        # SmolLM2 takes 196 kB a token, so this keeps its process under 2 GB.
        "n_ctx": 3840,
        "n_parallel": 2,
        "kv_unified": True,
        # A stop is seen between batches, and on a CPU larger ones read no faster.
        "n_batch": 32,
        "n_ubatch": 32,
        # llama.cpp would otherwise keep up to 8 GB of old prompts, and empty idle slots into them.
        "cache_ram_mib": 0,
        "cache_idle_slots": False,
    }
    with model.open("rb") as file:
        is_smollm3 = b"smollm3" in file.read(128)  # the architecture is a GGUF's first key
    # It takes 74 kB a token.
    return options | ({"n_ctx": 6144, "chat_template": _SMOLLM3_TEMPLATE} if is_smollm3 else {})
