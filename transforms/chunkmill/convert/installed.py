"""The extras, models and programs that conversion needs: whether they are there, and where."""

import shutil
import subprocess
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError

# The repositories that Docling's pipelines load, with the revisions that they ask for.
REPOSITORIES = {
    "layout": {
        "docling-project/docling-layout-heron": "main",
        "docling-project/docling-models": "v2.3.0",
    },
    "vlm": {"ibm-granite/granite-docling-258M": "main"},
}


def check(options: ConvertOptions) -> None:
    """Raise `UsageError` if the options need an extra, model or program that is missing."""
    if options.ocr == "tesseract":
        _check_tesseract(options.ocr_lang)
    if options.pdf == "fast":
        return
    if not all(map(find_spec, ("torch", "torchvision", "accelerate", "docling_ibm_models"))):
        raise UsageError(f"--pdf {options.pdf} needs the models extra: install chunkmill[models].")
    for repository, revision in REPOSITORIES[options.pdf].items():
        _check_model(repository, revision, options.models_dir)


def _check_tesseract(languages: str) -> None:
    if not shutil.which("tesseract"):
        raise UsageError("--ocr tesseract needs the tesseract program. Install it, or drop --ocr.")
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    installed = listed.stdout.splitlines()[1:]
    if missing := [name for name in languages.split("+") if name not in installed]:
        raise UsageError(
            f"Tesseract lacks the language {missing[0]!r} of --ocr-lang. "
            f"Install its data, or choose from: {', '.join(installed)}."
        )


def _check_model(repository: str, revision: str, models_dir: str | None) -> None:
    folder = repository.replace("/", "--")
    fetch = (
        f"hf download {repository} --revision {revision} --local-dir {models_dir or 'DIR'}/{folder}"
    )
    if models_dir:
        if not any(Path(models_dir, folder).expanduser().rglob("*.safetensors")):
            raise UsageError(f"--models-dir has no weights for {repository}. Run: {fetch}")
        return
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(repository, revision=revision)
    except OSError as error:
        raise UsageError(
            f"Cannot download {repository} ({type(error).__name__}). Where the hub can be "
            f"reached, run `{fetch}`, then pass --models-dir DIR."
        ) from None


def model_path(task: str) -> str:
    """One of the OCR models that rapidocr's wheel holds: det, cls or rec."""
    name = "ch_ppocr_mobile_v2.0_cls_mobile" if task == "cls" else f"PP-OCRv6_{task}_small"
    return str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx"))
