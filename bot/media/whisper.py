"""Speech to text on this machine. Importing this needs the `voice` extra."""

import io
import logging
from statistics import fmean

import av
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps
from numpy.typing import NDArray

from bot.media.files import MAX_SECONDS, Recording
from bot.media.refusal import Unreadable
from bot.media.whisper_weights import model_folder

SAMPLE_RATE = 16_000
MIN_LOG_PROBABILITY = -1.0  # Whisper's own line between a transcript and a guess
MAX_LOST_SECONDS = 0.5

logging.getLogger("faster_whisper").setLevel(logging.WARNING)


class Whisper:
    def __init__(self, name: str, languages: tuple[str, ...]) -> None:
        try:
            self._model = WhisperModel(str(model_folder(name)), device="cpu", compute_type="int8")
        except Exception as error:  # the hub's client, the file system and CTranslate2 each have their own
            cause = str(error).strip().partition("\n")[0]
            advice = f"The speech model {name} cannot be loaded ({cause}). Check media.speech_model and the network."
            raise Unreadable("no_voice", advice) from error
        # Whisper puts $ before any sum. Without the sign, it writes "dollars" only where that was said.
        self._foreign_signs = [
            self._model.hf_tokenizer.encode(sign, add_special_tokens=False).ids[0] for sign in ("$", " $", " £", " €")
        ]
        self._languages = [language for language in languages if language in self._model.supported_languages]
        if not self._languages:
            raise Unreadable("no_voice", f"The speech model {name} knows none of media.speech_languages.")

    def transcribe(self, sound: NDArray[np.float32], hints: dict[str, str]) -> str:
        language = self._language(sound)
        found, _ = self._model.transcribe(
            sound,
            language=language,
            hotwords=hints.get(language),
            temperature=0,  # the same note must read the same if its turn runs again
            condition_on_previous_text=False,
            no_speech_threshold=None,  # a stretch that is dropped may be the correction
            suppress_tokens=[-1, *self._foreign_signs],  # -1 is the model's own list
            vad_filter=True,
        )
        segments = list(found)
        if not segments or fmean(segment.avg_logprob for segment in segments) < MIN_LOG_PROBABILITY:
            raise Unreadable("inaudible")
        return " ".join(segment.text.strip() for segment in segments)

    def _language(self, sound: NDArray[np.float32]) -> str:
        """Left to choose among a hundred, Whisper writes Hindi as Urdu."""
        if len(self._languages) == 1:
            return self._languages[0]
        chances = dict(self._model.detect_language(sound, vad_filter=True)[2])
        chances["hi"] += chances["ur"]
        return max(self._languages, key=chances.__getitem__)


def speech_in(recording: Recording) -> NDArray[np.float32]:
    """The sound of a whole note that has a voice in it. Given silence or noise, Whisper would make words up."""
    try:
        sound = _samples(recording)
    except (av.FFmpegError, IndexError, ValueError):
        raise Unreadable("damaged") from None
    if recording.format == "ogg" and len(sound) / SAMPLE_RATE < (recording.seconds or 0) - MAX_LOST_SECONDS:
        raise Unreadable("damaged")
    if not len(sound) or not get_speech_timestamps(sound):
        raise Unreadable("inaudible")
    return sound


def _samples(recording: Recording) -> NDArray[np.float32]:
    resampler = av.AudioResampler(format="flt", layout="mono", rate=SAMPLE_RATE)
    pieces = [np.zeros(0, np.float32)]
    count = 0
    with av.open(io.BytesIO(recording.data), "r", format=recording.format, metadata_errors="ignore") as container:
        for frame in container.decode(audio=0):
            count += frame.samples
            if count // frame.sample_rate > MAX_SECONDS:  # the header may have lied, or said nothing
                raise Unreadable("too_long")
            pieces += [part.to_ndarray()[0] for part in resampler.resample(frame)]
    pieces += [part.to_ndarray()[0] for part in resampler.resample(None)]
    return np.concatenate(pieces)
