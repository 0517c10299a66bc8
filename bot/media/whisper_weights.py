"""Gets a Whisper model into the form that faster-whisper runs.

CTranslate2's own converter needs PyTorch, which is several gigabytes. The weights only need renaming, so that is done
here, and any Whisper checkpoint will do: OpenAI's own, or one tuned for Swahili or Hindi.
"""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from faster_whisper import available_models, download_model
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, NDArray[Any]]

_KEPT_FILES = ("tokenizer.json", "preprocessor_config.json")
_FETCHED_FILES = [
    *_KEPT_FILES,
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "model.bin",
    "vocabulary.*",
]


def model_folder(name: str) -> Path:
    """The folder to load, for a folder, a Hugging Face name or a faster-whisper size. Fetched and converted once."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hesabu"
    converted = cache / name.strip("/").replace("/", "--")
    if (converted / "model.bin").exists():
        return converted
    if name in available_models():
        return Path(download_model(name))
    source = Path(name).expanduser()
    if not source.is_dir():
        source = Path(snapshot_download(name, allow_patterns=_FETCHED_FILES))
    if (source / "model.bin").exists():
        return source

    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        draft = Path(scratch) / "model"
        draft.mkdir()
        _convert(source, draft)
        with suppress(OSError):  # another process finished first
            draft.rename(converted)
    return converted


def _convert(source: Path, target: Path) -> None:
    shape = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    stored = load_file(source / "model.safetensors")
    weights = {name.removeprefix("model."): array.astype(np.float32, copy=False) for name, array in stored.items()}

    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    _fill_stack(spec.encoder, weights, "encoder")
    _fill_stack(spec.decoder, weights, "decoder")
    _fill_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for number, layer in enumerate(spec.decoder.layer):
        name = f"decoder.layers.{number}.encoder_attn"
        _fill_attention(layer.attention, weights, name, ("q", "kv", "o"))

    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.register_vocabulary(_vocabulary(source, shape["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in _KEPT_FILES:
        shutil.copyfile(source / name, target / name)


def _vocabulary(source: Path, size: int) -> list[str]:
    """Older tokenizers leave out the timestamps at the end, which are 20 ms apart."""
    numbers = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]


def _fill_stack(stack: Any, weights: Weights, side: str) -> None:
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{side}.layer_norm")
    for number, layer in enumerate(stack.layer):
        name = f"{side}.layers.{number}"
        _fill_attention(layer.self_attention, weights, f"{name}.self_attn", ("qkv", "o"))
        _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _fill_attention(attention: Any, weights: Weights, name: str, groups: tuple[str, ...]) -> None:
    """Each group is the projections (query, key, value, output) that CTranslate2 keeps as one matrix."""
    projections = {"q": "q_proj", "k": "k_proj", "v": "v_proj", "o": "out_proj"}
    for linear, group in zip(attention.linear, groups, strict=True):
        _fill_linear(linear, weights, *(f"{name}.{projections[letter]}" for letter in group))
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    no_bias = np.zeros(len(weights[f"{names[0]}.weight"]), np.float32)  # the key projection has none
    linear.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
