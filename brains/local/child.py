"""The child process: `fetch MODEL` or `serve FILE`. It ends when its standard input closes.

`serve` reads its key from standard input, where no other user can see it, and prints its address.
`fetch` prints how far it is.
"""

import os
import sys
import threading
from pathlib import Path

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.brains.local import prompt_cache
from ovos_skill_agent.brains.local.files import ensure_model
from ovos_skill_agent.brains.local.guest import be_a_good_guest, model_threads
from ovos_skill_agent.brains.local.serving import options_for


def serve(path: str, key: str) -> None:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = path
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.ui = params.endpoint_slots = params.fit_params = False
    params.verbosity = 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = model_threads()
    for name, value in options_for(Path(path)).items():
        setattr(params, name, value)
    params.slot_save_path = f"{prompt_cache.folder()}/"
    os.umask(0o077)
    # On a CPU, flash attention, the quantised cache that needs it, and drafting tokens from the
    # prompt are all slower.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    # The weights are repacked for the CPU as they load; mapped too, they would count twice.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    threading.Event().wait()


def fetch(model: str) -> None:
    told = -1

    def report(_: str, done: int, total: int) -> None:
        nonlocal told
        if (megabytes := done >> 20) != told:
            told = megabytes
            print(done, "of", total, flush=True)

    ensure_model(model, report)


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main(task: str, model: str) -> None:
    be_a_good_guest()
    key = sys.stdin.readline().strip()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        serve(model, key) if task == "serve" else fetch(model)
    except (SettingsError, RuntimeError) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
