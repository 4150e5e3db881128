import json
import os
import pickle
import random
import subprocess
import sys

import pytest
import tiktoken
import tokie
from docling_core.transforms.chunker.tokenizer.openai import OpenAITokenizer
from tests.chunk.helpers import BPE, FAMILIES, WORDPIECE, auto, loaded, true_counts

from chunkmill import HybridChunker
from chunkmill.chunk.tokenizer import Tokenizer, resolve
from chunkmill.errors import UsageError


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    auto().save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def odd_texts(name):
    pick = random.Random(7)
    bits = [*"aZ9.,'- \n\t\r", "  ", "\n\n", "'s", "the", *auto(name).all_special_tokens[:4]]
    bits += [*"\x00\x0b\x1c\x7f\x85\xa0\xad\u0301\u200b\u200d\u2028\u3000\ufeff\ufffdⓩ각İ"]
    blocks = [0x80, 0x300, 0x580, 0x600, 0x900, 0xE00, 0x1100, 0x2000, 0x2E00, 0xFE00, 0x1F300]
    texts = ["a" * 70_000, "-" * 66_001, "\n" * 66_003, "word\n\n" * 12_000, "0" * 77, "y" * 101]
    for _ in range(4000):
        block, share = pick.choice(blocks), pick.random()
        chars = [
            chr(block + pick.randrange(128)) if pick.random() < share else pick.choice(bits)
            for _ in range(pick.randint(0, 8))
        ]
        texts.append("".join(chars))
    return texts


@pytest.mark.parametrize("name", FAMILIES)
def test_counts_and_ids_are_those_of_auto_tokenizer(name):
    tokenizer, texts = loaded(name), odd_texts(name)
    assert tokenizer.count(texts[6:]) + tokenizer.count(texts[:6]) == true_counts(
        texts[6:] + texts[:6], name
    )
    assert tokenizer.encode(texts[4:500]) == auto(name)(texts[4:500])["input_ids"]
    assert tokenizer._fast._count, "the fast counter was not under test"


def test_an_added_token_in_another_spelling(folder):
    state = json.loads((folder / "tokenizer.json").read_bytes())
    token = state["added_tokens"][0] | {"id": 30522, "content": "<tag>", "special": False}
    edit(
        folder / "tokenizer.json",
        added_tokens=[*state["added_tokens"], token | {"normalized": True}],
    )
    texts = ["Warm up. " * 20] * 500 + ["<tag>", "<TÁG>", "≮tag>"]
    assert Tokenizer(resolve(str(folder))).count(texts)[-3:] == [3, 3, 3]


def test_a_fast_counter_that_disagrees_is_dropped(monkeypatch):
    class Wrong:
        from_json = staticmethod(lambda path: Wrong)
        count_tokens = staticmethod(len)

    monkeypatch.setattr(tokie, "Tokenizer", Wrong)
    assert set(Tokenizer(resolve(WORDPIECE)).count(["two words " * 20] * 2000)) == {42}


def test_the_window_is_the_sentence_models_else_the_tokenizers():
    assert [(s.window, s.max_tokens) for s in map(resolve, [WORDPIECE, BPE])] == [
        (256, 256),
        (1024, 1024),
    ]
    spec = resolve(WORDPIECE, 512)
    assert (spec.window, spec.max_tokens) == (256, 512)
    with pytest.raises(UsageError, match="takes 512 tokens at most"):
        resolve(WORDPIECE, 513)


def test_a_folder_with_saved_truncation_and_padding(folder):
    cut = {"direction": "Right", "max_length": 8, "strategy": "LongestFirst", "stride": 0}
    pad = {"strategy": {"Fixed": 8}, "direction": "Right", "pad_id": 0, "pad_type_id": 0}
    edit(folder / "tokenizer.json", truncation=cut, padding=pad | {"pad_token": "[PAD]"})
    spec = resolve(str(folder))
    assert Tokenizer(spec).count(["word", "word " * 600]) == [3, 602]
    assert spec.fingerprint == resolve(WORDPIECE).fingerprint != resolve(BPE).fingerprint
    assert spec == resolve(str(folder))  # now from the cache


def test_a_changed_folder_is_read_again(folder):
    before = resolve(str(folder))
    edit(folder / "tokenizer_config.json", model_max_length=int(1e30), do_lower_case=False)
    with pytest.raises(UsageError, match="window .* is unknown.*--max-tokens"):
        resolve(str(folder))
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 77}')
    after = resolve(str(folder))
    assert (after.max_tokens, after.fingerprint == before.fingerprint) == (77, False)


def test_a_tokenizer_that_works_in_python_is_carried_whole(folder):
    edit(folder / "tokenizer_config.json", split_special_tokens=True)
    spec = pickle.loads(pickle.dumps(resolve(str(folder))))
    assert Tokenizer(spec).count(["a [SEP] b"]) == true_counts(["a [SEP] b"], str(folder)) == [7]


@pytest.mark.parametrize("name", ["./no-such-folder", "not a name", "openai:no-such-model", "."])
def test_a_wrong_name_is_one_line(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="Check") as caught:
        resolve(name)
    assert "\n" not in str(caught.value)


def test_a_cached_model_needs_neither_the_hub_nor_heavy_imports():
    resolve(WORDPIECE)
    code = f"""
import sys
from chunkmill.chunk.engine import ChunkOptions, Engine
from chunkmill.chunk.tokenizer import resolve
sys.addaudithook(lambda event, args: event.startswith("socket.connect") and sys.exit(event))
engine = Engine(ChunkOptions(), resolve({WORDPIECE!r}))
heavy = {{"transformers", "docling_core", "ray"}} & set(sys.modules)
print(engine.tokenizer.count(["two words"]), heavy)
"""
    env = os.environ | {"HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[4] set()\n", "")


def test_tiktoken_with_an_encoding_built_here(monkeypatch):
    ranks = {bytes([n]): n for n in range(256)} | {b"ab": 256}
    encoding = tiktoken.Encoding(
        "local", pat_str=r"\s?\S+|\s+", mergeable_ranks=ranks, special_tokens={"<|end|>": 257}
    )
    with monkeypatch.context() as patch:
        patch.setitem(tiktoken.registry.ENCODINGS, "local", encoding)
        with pytest.raises(UsageError, match="--max-tokens"):
            resolve("openai:local")
        sent = pickle.dumps(resolve("openai:local", 64))
    assert Tokenizer(pickle.loads(sent)).count(["abab c", "<|end|>"]) == [4, 7]
    assert (
        HybridChunker(tokenizer=OpenAITokenizer(tokenizer=encoding, max_tokens=20)).max_tokens == 20
    )
