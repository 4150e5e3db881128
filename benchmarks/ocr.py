"""OCR of rendered PDF pages: CPU time and word recall, against rapidocr and Tesseract."""

import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import pypdfium2

from benchmarks import reference, results
from benchmarks.documents import shuffled
from benchmarks.measure import cpu_time, scratch, use_one_core
from benchmarks.results import Figure, speedup
from benchmarks.sides import Ours

DPI = 200
LEAST_WORDS = 150


def render(paths: list[Path], folder: Path) -> Iterator[tuple[Path, Counter[str]]]:
    """A picture of a page of English text from each PDF, and that page's words."""
    for number, path in enumerate(paths):
        pdf = pypdfium2.PdfDocument(path)
        page = pdf[random.Random(number).randrange(len(pdf))]
        words = reference.words(reference.page_text(page))
        if sum(count for word, count in words.items() if word.isascii()) > max(
            LEAST_WORDS, 0.98 * words.total()
        ):
            picture = folder / f"{number}.png"
            page.render(DPI / 72, grayscale=True).to_pil().save(picture, dpi=(DPI, DPI))
            yield picture, words


def ours(engine: str) -> Callable[[Path], str]:
    process = Ours(ocr=engine)

    def read(path: Path) -> str:
        """From the document, for chunks leave out the running header that the peers read."""
        document = json.loads(process(path)[0]["contents"][0].as_py() or "{}")
        cells = [c for table in document.get("tables", ()) for c in table["data"]["table_cells"]]
        return "\n".join(
            item.get("orig") or item["text"] for item in document.get("texts", []) + cells
        )

    return read


def rapidocr() -> Callable[[Path], str]:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{op}_op_num_threads": 1 for op in ("intra", "inter")}
    engine = RapidOCR(params=threads | {"Global.log_level": "error"})
    return lambda path: "\n".join(engine(path).txts or ())


def tesseract(path: Path) -> str:
    return subprocess.run(["tesseract", path, "-"], capture_output=True, text=True).stdout


def main() -> None:
    parser = results.parser(__doc__)
    parser.add_argument("--pages", type=int, default=5, help="pages to read")
    arguments = parser.parse_args()
    use_one_core()
    engines = {"chunkmill": ours("auto"), "rapidocr": rapidocr()}
    if shutil.which("tesseract"):
        engines |= {"chunkmill with Tesseract": ours("tesseract"), "Tesseract": tesseract}
    seconds, recall = {}, {}
    with scratch() as folder:
        pages = list(islice(render(shuffled(arguments.folder, ".pdf"), folder), arguments.pages))
        if not pages:
            sys.exit(f"{arguments.folder} has no PDF with English text.")
        wanted = sum(words.total() for _, words in pages)
        for name, read in engines.items():
            read(pages[0][0])  # loads the models
            timed = [(*cpu_time(read, picture), words) for picture, words in pages]
            seconds[name] = sum(spent for spent, _, _ in timed) / len(pages)
            recall[name] = 100 * sum(reference.found(w, text) for _, text, w in timed) / wanted
    figures = [speedup("OCR against rapidocr", seconds["chunkmill"], seconds["rapidocr"], 2)]
    for name in engines:
        target = recall["rapidocr"] if name == "chunkmill" else None
        figures += [
            Figure(f"CPU a page, {name}", seconds[name], "s", f"{len(pages)} pages"),
            Figure(f"Word recall, {name}", recall[name], "%", f"{wanted:,} words", target),
        ]
    results.save("ocr", arguments, figures)


if __name__ == "__main__":
    main()
