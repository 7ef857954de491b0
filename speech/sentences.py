"""Cut streamed text into sentences."""

from sentence_stream import SentenceBoundaryDetector


class SentenceStream:
    def __init__(self, lang: str) -> None:
        self._detector = SentenceBoundaryDetector()

    def feed(self, text: str) -> list[str]:
        return list(self._detector.add_chunk(text))

    def flush(self) -> list[str]:
        return list(filter(None, [self._detector.finish()]))
