"""Piper says each line of stdin, and whisper-base writes it down. For by_ear.py.

A line in is [voice, text], and a line out is the transcript, both as JSON. This runs in a Python
of its own, with torch, transformers, piper-tts and scipy.
"""

import json
import re
import sys
from functools import cache

import numpy
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor

WHISPER = "openai/whisper-base"
RATE = 16_000


@cache
def load_voice(name):
    locale, speaker, quality = name.split("-")
    path = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    files = (hf_hub_download("rhasspy/piper-voices", one) for one in (path, f"{path}.json"))
    return PiperVoice.load(*files)


def speak(name, text):
    voice = load_voice(name)
    chunks = voice.synthesize(re.sub(r"\ba m\b", "AM", text))  # or Piper says the article
    sound = numpy.concatenate([chunk.audio_float_array for chunk in chunks])
    return numpy.pad(resample_poly(sound, RATE, voice.config.sample_rate), RATE // 4)


if __name__ == "__main__":
    processor = WhisperProcessor.from_pretrained(WHISPER)
    model = WhisperForConditionalGeneration.from_pretrained(WHISPER)
    for line in sys.stdin:
        heard = processor(speak(*json.loads(line)), sampling_rate=RATE, return_tensors="pt")
        [tokens] = model.generate(heard.input_features, language="en", max_new_tokens=60)
        print(json.dumps(processor.decode(tokens, skip_special_tokens=True).strip()), flush=True)
