"""The real ovos-audio, with a voice that writes text and a loudspeaker that a test releases.

Run as a program. Playing a sentence appends it to played.txt in the working folder, and lasts
until it is stopped or a file named `release` appears there.
"""

import threading
from pathlib import Path

PLAYER = """
cat "$1" >> played.txt
until rm release 2>/dev/null; do sleep 0.02; done
"""

if __name__ == "__main__":
    from ovos_audio.service import PlaybackService
    from ovos_plugin_manager.templates.tts import TTS

    class WrittenVoice(TTS):
        def get_tts(self, sentence, wav_file, lang=None, voice=None):
            Path(wav_file).write_text(f"{sentence}\n")
            Path("synthesised.txt").write_text(sentence)
            return wav_file, None

    voice = WrittenVoice(config={"enable_cache": False})
    service = PlaybackService(tts=voice, disable_ocp=True, disable_fallback=True)
    voice.init(service.bus, service.playback_thread)
    Path("ready").touch()
    threading.Event().wait()
