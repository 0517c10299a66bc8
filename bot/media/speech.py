"""A voice note as words, from Whisper on this machine or from an OpenAI-compatible endpoint."""

import io
import re
import wave
from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

from pydantic import BaseModel

from bot.media.endpoint import Endpoint, ModelRefused
from bot.media.files import Recording
from bot.media.refusal import Unreadable, install_advice
from config.settings.media import MediaSettings

if TYPE_CHECKING:
    from bot.media.whisper import Whisper

LOCAL_MODEL = "openai/whisper-small"
# OpenAI ends whisper-1 on 26 February 2027, but other services know only that name.
ENDPOINT_MODELS = ("gpt-transcribe", "whisper-1")
MAX_NO_SPEECH_CHANCE = 0.6
MAX_HINTED_NAMES = 30  # what fits in a hint; hinting only some would draw other names towards those

# Words to expect, with no figure among them: a model that echoes its hint must not echo a sum.
HINTS = {
    "en": "The borrower paid the loan instalment in shillings by M-Pesa or in rupees by UPI.",
    "sw": "Mteja amelipa mkopo kwa shilingi kupitia M-Pesa.",
    "hi": "उसने लोन की किस्त के रुपये जमा किए।",
}

_SOUND_EFFECT = re.compile(r"[\[(][^\])\d]{0,40}[\])]")  # such as [Music]
_GROUPED_FIGURE = re.compile(r"(?<![\d,])\d{1,3}(?:(?:,\d\d)*|(?:,\d{3})*),\d{3}(?!,?\d)")
_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGIT = rf"\b(?:\d|{'|'.join(_DIGIT_NAMES)})\b(?!\.\d| (?:hundred|thousand|lakh))"
_DIGIT_BY_DIGIT = re.compile(rf"(?<!\d\.){_DIGIT}(?:(?:-|, ?| ){_DIGIT}){{3,}}", re.IGNORECASE | re.ASCII)


class _Segment(BaseModel):
    no_speech_prob: float = 0


class _Transcript(BaseModel):
    text: str
    segments: list[_Segment] | None = None


class LocalSpeech:
    def __init__(self, settings: MediaSettings) -> None:
        self.name = settings.speech_model or LOCAL_MODEL
        self._languages = settings.speech_languages
        self._whisper: Whisper | None = None
        self._loading = Lock()

    def check(self) -> None:
        self._load()

    def hear(self, recording: Recording, names: Sequence[str]) -> str:
        try:
            from bot.media.whisper import speech_in
        except ImportError:
            raise Unreadable("no_voice", install_advice("voice")) from None
        sound = speech_in(recording)
        known = ", ".join(names) + ". " if 0 < len(names) <= MAX_HINTED_NAMES else ""
        return tidy(self._load().transcribe(sound, {language: known + hint for language, hint in HINTS.items()}))

    def _load(self) -> "Whisper":
        try:
            from bot.media.whisper import Whisper
        except ImportError:
            raise Unreadable("no_voice", install_advice("voice")) from None
        with self._loading:
            self._whisper = self._whisper or Whisper(self.name, self._languages)
            return self._whisper


class RemoteSpeech:
    def __init__(self, settings: MediaSettings, url: str) -> None:
        self._models = (settings.speech_model,) if settings.speech_model else ENDPOINT_MODELS
        self.name = self._models[0]  # the one that last answered
        self._endpoint = Endpoint(url, settings.speech_key, settings.timeout_s, "speech", "no_voice")

    def check(self) -> None:
        self._transcribe(_a_second_of_silence())

    def hear(self, recording: Recording, names: Sequence[str]) -> str:
        """The names are not sent: the book stays on this machine."""
        if recording.seconds is None:  # it could be hours long, and endpoints charge by the minute
            raise Unreadable("unsupported")
        heard = self._transcribe(recording)
        if heard.segments and all(segment.no_speech_prob > MAX_NO_SPEECH_CHANCE for segment in heard.segments):
            raise Unreadable("inaudible")
        return tidy(heard.text)

    def _transcribe(self, recording: Recording) -> _Transcript:
        refusals, file = [], (f"note.{recording.format}", recording.data)
        for model in dict.fromkeys((self.name, *self._models)):
            # Only Whisper models take the longer format, which says whether there was any speech.
            form = {"model": model, "response_format": "verbose_json" if "whisper" in model.lower() else "json"}
            try:
                heard = self._endpoint.post("/audio/transcriptions", _Transcript, data=form, files={"file": file})
            except ModelRefused as refusal:
                refusals.append(refusal)
            else:
                self.name = model
                return heard
        raise refusals[0]


def _a_second_of_silence() -> Recording:
    file, frames = io.BytesIO(), 8000
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, frames, frames, "NONE", ""))
        sound.writeframes(bytes(2 * frames))
    return Recording(file.getvalue(), "wav", 1)


def tidy(transcript: str) -> str:
    """Take out the model's own punctuation of numbers, which makes the id 8832 look like the sum 8,832."""
    words = _SOUND_EFFECT.sub(" ", transcript)
    if not re.search(r"\w", words):
        raise Unreadable("inaudible")
    words = _GROUPED_FIGURE.sub(lambda figure: figure[0].replace(",", ""), words)
    words = _DIGIT_BY_DIGIT.sub(lambda run: "".join(map(_digit, re.findall(r"\w+", run[0].lower()))), words)
    return " ".join(words.split())


def _digit(word: str) -> str:
    return word if word.isdigit() else str(_DIGIT_NAMES.index(word))
