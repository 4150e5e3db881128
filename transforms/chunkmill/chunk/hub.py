"""A Hugging Face tokenizer's files, from a folder or the cache if possible, else from the hub."""

import hashlib
import json
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from chunkmill.errors import UsageError

_SENTENCE_CONFIG = "sentence_bert_config.json"
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")


@contextmanager
def quiet() -> Iterator[None]:
    from huggingface_hub import utils

    level, bars_off = logging.root.manager.disable, utils.are_progress_bars_disabled()
    logging.disable(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        utils.disable_progress_bars()
        try:
            yield
        finally:
            logging.disable(level)
            if not bars_off:
                utils.enable_progress_bars()


def auto_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    local = os.path.isdir(name)
    if not local and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise UsageError(f"The tokenizer {name} is not a folder. Check --tokenizer.")
    problem = "it has no vocabulary"
    for offline in [True] if local else [True, False] if _folder(name) else [False]:
        try:
            tokenizer = AutoTokenizer.from_pretrained(
                name, local_files_only=offline, trust_remote_code=False
            )
        except Exception as error:  # any parser of any of its files may fail
            problem = str(error).strip().partition("\n")[0].rstrip(".: ")
        else:
            if len(tokenizer) > len(tokenizer.all_special_tokens) + 1:
                return tokenizer
    raise UsageError(f"Cannot load the tokenizer {name}: {problem}. Check --tokenizer.")


def sentence_window(name: str, needed: bool) -> int:
    """The window that sentence-transformers applies to the model, or 0 if it has none."""
    path = Path(name, _SENTENCE_CONFIG) if os.path.isdir(name) else _fetch_config(name, needed)
    if not (path and path.exists()):
        return 0
    try:
        return int(json.loads(path.read_bytes()).get("max_seq_length") or 0)
    except (ValueError, AttributeError) as error:
        raise UsageError(f"Cannot read {path}: {error}. Mend or remove it.") from None


def _fetch_config(name: str, needed: bool) -> Path | None:
    import huggingface_hub as hf

    cached = hf.try_to_load_from_cache(name, _SENTENCE_CONFIG)
    if cached:  # the file, or the cache's memory that there is none
        return Path(cached) if isinstance(cached, str) else None
    with quiet():
        try:
            # Asking first spares the download's long retries when the hub cannot be reached.
            with suppress(hf.errors.RemoteEntryNotFoundError):
                hf.get_hf_file_metadata(hf.hf_hub_url(name, _SENTENCE_CONFIG), timeout=5)
            return Path(hf.hf_hub_download(name, _SENTENCE_CONFIG))
        except hf.errors.RemoteEntryNotFoundError:
            return None
        except Exception:  # offline mode, or whatever the HTTP client raises
            if needed and name.startswith("sentence-transformers/"):
                raise UsageError(
                    f"Cannot fetch the window of {name} from the hub. Give it with --max-tokens."
                ) from None
            return None


def recall(name: str) -> bytes | None:
    """What `keep` stored for the tokenizer's present files."""
    with suppress(OSError):
        return path.read_bytes() if (path := _kept(name)) else None
    return None


def keep(name: str, data: bytes) -> None:
    with suppress(OSError):  # a read-only cache only costs time
        if path := _kept(name):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.urandom(8).hex()}")
            draft.write_bytes(data)
            draft.replace(path)


def _kept(name: str) -> Path | None:
    from huggingface_hub import constants

    if not (folder := _folder(name)):
        return None
    key = hashlib.sha256(repr(list(map(version, ("transformers", "tokenizers")))).encode())
    for path in sorted(folder.iterdir()):
        if path.suffix in (".json", ".txt", ".model") and path.name != _SENTENCE_CONFIG:
            key.update(path.name.encode() + path.read_bytes())
    return Path(constants.HF_ASSETS_CACHE, "chunkmill", "tokenizers-1", key.hexdigest())


def _folder(name: str) -> Path | None:
    """The folder that holds the tokenizer's files, if they are on this machine."""
    from huggingface_hub import constants

    if os.path.isdir(name):
        return Path(name)
    repository = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    with suppress(OSError):
        folder = repository / "snapshots" / (repository / "refs/main").read_text().strip()
        # Other libraries fetch the vocabulary alone, without the settings that go with it.
        places = folder, repository / ".no_exist" / folder.name
        settled = any((place / "tokenizer_config.json").exists() for place in places)
        if settled and any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
            return folder
    return None
