"""The vectors against sentence-transformers' own."""

import json
import shutil

import numpy as np
import pytest

from chunkmill.chunk.options import DEFAULT_TOKENIZER
from chunkmill.embed import Embedder, model
from chunkmill.errors import UsageError

pytest.importorskip("onnx")

TEXTS = [
    "The ferry leaves at nine.",
    "Fares\n| Route | Price |\n|---|---|\n| North | 4.50 |",
    "The bus arrives at ten.",
    "Überfahrt 渡轮 <pad> [PAD] паром",
    "tide pier " * 100,
]


def test_a_vector_depends_on_its_text_alone():
    embed = Embedder()
    together = embed(TEXTS)
    assert together.dtype == np.float32 and together.shape == (5, 384)
    np.testing.assert_allclose(together, [embed([text])[0] for text in TEXTS], atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert (together @ embed(["When does the boat depart?"])[0]).argmax() == 0


def test_a_text_is_never_cut():
    embed = Embedder()
    assert len(embed(["tide " * 254])) == 1
    with pytest.raises(UsageError, match="257 tokens"):
        embed(["tide " * 255])
    with pytest.raises(UsageError, match="list"):
        embed("one text")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(model, "find_spec", lambda name: None)
    with pytest.raises(UsageError, match=r"chunkmill\[embed\]"):
        Embedder()
    with pytest.raises(UsageError, match=r"--gpus needs .*chunkmill\[embed-torch\]"):
        Embedder(gpu=True)


def test_a_folder_is_known_by_its_weights_and_modules(tmp_path):
    original = model.Model(DEFAULT_TOKENIZER)
    folder = shutil.copytree(original.folder, tmp_path / "model")
    assert model.Model(str(folder)).fingerprint == original.fingerprint
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": "cls"}))
    assert model.Model(str(folder)).fingerprint != original.fingerprint
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UsageError, match="damaged"):
        Embedder(str(folder))
    (folder / "model.safetensors").unlink()
    with pytest.raises(UsageError, match="no model weights"):
        Embedder(str(folder))


def test_the_default_model_matches():
    library = pytest.importorskip("sentence_transformers")
    expected = library.SentenceTransformer(DEFAULT_TOKENIZER, device="cpu").encode(TEXTS)
    np.testing.assert_allclose(Embedder()(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("kind", "dtype", "pooling", "dense", "native"),
    [
        ("bert", "float32", "cls", False, True),
        ("bert", "bfloat16", "mean", False, True),
        ("bert", "float32", None, False, True),
        ("roberta", "float16", "mean", False, True),
        ("xlm-roberta", "float32", "cls", False, True),
        ("bert", "float32", "max", False, False),
        ("bert", "float32", "mean", True, False),
        ("mpnet", "float32", "mean", False, False),
    ],
)
def test_other_models_match(tmp_path, kind, dtype, pooling, dense, native):
    library = pytest.importorskip("sentence_transformers")
    import torch
    from sentence_transformers.sentence_transformer import modules
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    name = "FacebookAI/roberta-base" if "roberta" in kind else DEFAULT_TOKENIZER
    tokenizer, folder = AutoTokenizer.from_pretrained(name), str(tmp_path)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32}
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), num_hidden_layers=2, **sizes)
    torch.manual_seed(0)
    network = AutoModel.from_config(config)
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if pooling:
        stack = [modules.Transformer(folder), modules.Pooling(16, pooling)]
        stack += [modules.Dense(16, 8), modules.Normalize()] * dense
        library.SentenceTransformer(modules=stack).to(getattr(torch, dtype)).save(folder)
    embed = Embedder(folder)
    assert bool(embed.model.pooling) == native
    expected = library.SentenceTransformer(folder, device="cpu").float().encode(TEXTS)
    np.testing.assert_allclose(embed(TEXTS), expected, atol=1e-4)
