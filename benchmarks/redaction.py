"""Precision and recall of `--redact` on generated text, and what it flags in real documents.

    python benchmarks/redaction.py [--names MODEL] [FOLDER ...]

Faker makes the values and the look-alikes from a fixed seed, so the labels need no judgement.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from faker import Faker

from chunkmill.convert import route
from chunkmill.convert.options import ConvertOptions
from chunkmill.document import decode
from chunkmill.errors import DocumentError
from chunkmill.redact import names, patterns, redact
from chunkmill.redact.spans import merge

LOCALES = ["en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "en_IN", "nl_NL", "pl_PL", "sv_SE"]
UNLABELLED = ["The form lists {} near the top.", "{}", "We have updated it ({}) as asked."]

Maker = Callable[[Faker], str]


def in_fours(value: str) -> str:
    return " ".join(value[start : start + 4] for start in range(0, len(value), 4))


def card(fake: Faker) -> str:
    number = fake.credit_card_number(fake.random_element(["visa16", "mastercard", "amex", "jcb16"]))
    return in_fours(number) if len(number) == 16 and fake.boolean() else number


def national_id(fake: Faker) -> str:
    makers = {"es_ES": "nif", "en_IN": "aadhaar_id", "de_DE": "rvnr"}
    value = getattr(fake, makers.get(fake.locales[0], "ssn"))()
    return f"AB{value[2:-1]}C" if fake.locales == ["en_GB"] else value  # Faker's ZZ is never issued


# Each kind's values, and sentences that say what they are.
KINDS: dict[str, tuple[Maker, list[str]]] = {
    "EMAIL_ADDRESS": (lambda f: f.email(safe=False), ["E-mail: {}", "Write to <{}> today."]),
    "PHONE_NUMBER": (lambda f: f.phone_number(), ["Phone: {}", "Call us on {}.", "Tel. {} (9-5)"]),
    "CREDIT_CARD": (card, ["Card number: {}", "Paid by Visa {}, expires 04/27."]),
    "IBAN_CODE": (lambda f: in_fours(f.iban()) if f.boolean() else f.iban(), ["IBAN {} at once"]),
    "NATIONAL_ID": (national_id, ["National ID: {}", "Her social security number is {}."]),
    "IP_ADDRESS": (lambda f: f.ipv4() if f.boolean() else f.ipv6(), ["Login from IP {} failed."]),
}
NAMES = (lambda f: f"{f.first_name()} {f.last_name()}", ["Signed by {}.", "{} asked for a refund."])
LOOK_ALIKES: list[Maker] = [
    lambda f: f"Shipped on {f.date('%d.%m.%Y %H:%M', end_datetime=1_800_000_000)}.",
    lambda f: f"Epoch {f.random_int(10**9, 2 * 10**9)}{f.random_element(['', '000'])}",
    lambda f: f"Order {f.random_number(f.random_int(7, 16), fix_len=True)} is late.",
    lambda f: f"Total: {f.random_number(9) / 100:,.2f} against {f.random.uniform(-9, 9):+.9f}",
    lambda f: f"ISBN {f.isbn13()} or {f.isbn10()}",
    lambda f: f"Barcode {f.ean13()}",
    lambda f: f"Request {f.uuid4()}, commit {f.sha1()}",
    lambda f: f.numerify("Upgrade to version %.#.#.%## with pkg@%.#.#"),
    lambda f: f"Adapter {f.mac_address()} at {f.latitude()}, {f.longitude()}",
    lambda f: f"{f.building_number()} {f.street_suffix()}, postcode {f.postcode()}",
]


def generated(count: int, seed: int, model: str | None) -> None:
    """A value is found if none of its letters and digits is left, whatever its placeholder."""
    Faker.seed(seed)
    choose = random.Random(seed).choice
    fakes = [Faker(locale) for locale in LOCALES]
    samples = []  # kind, whether labelled, text, value
    for kind, (make, templates) in (KINDS | ({"PERSON": NAMES} if model else {})).items():
        for index in range(count):
            value = make(choose(fakes))
            text = choose(templates if index % 2 else UNLABELLED).format(value)
            samples.append((kind, bool(index % 2), text, value))
    samples += [("", False, choose(LOOK_ALIKES)(choose(fakes)), "") for _ in range(6 * count)]
    people = names.find([sample[2] for sample in samples], model) if model else {}
    found: Counter[tuple[str, bool]] = Counter()
    flagged: Counter[tuple[str, bool]] = Counter()  # by placeholder and whether it hides a value
    for kind, labelled, text, value in samples:
        start = text.index(value)
        wanted = {start + i for i, character in enumerate(value) if character.isalnum()}
        left = set(wanted)
        for span in merge(patterns.find(text) + people.get(text, [])):
            flagged[span.kind, not wanted.isdisjoint(range(span.start, span.end))] += 1
            left -= set(range(span.start, span.end))
        found[kind, labelled] += not left
    print("| Kind | Precision | Recall, labelled | Recall, no label |\n|---|---|---|---|")
    for kind in filter(None, dict.fromkeys(sample[0] for sample in samples)):
        precision = flagged[kind, True] / max(flagged[kind, True] + flagged[kind, False], 1)
        recalls = (f"{found[kind, labelled] / (count / 2):.3f}" for labelled in (True, False))
        print(f"| `{kind}` | {precision:.3f} | {' | '.join(recalls)} |")


def real(folders: list[Path]) -> None:
    """List every value that the patterns flag, for a reader to judge, and time the redaction."""
    hits: Counter[tuple[str, str]] = Counter()
    words, seconds = 0, 0.0
    files = sorted(path for folder in folders for path in folder.rglob("*.html") if path.is_file())
    for path in files:
        try:
            contents = route.convert(path.name, path.read_bytes(), ConvertOptions()).contents
        except DocumentError:
            continue
        document = decode(contents)
        cells = [cell for table in document.tables if table.data for cell in table.data.table_cells]
        for text in [item.text or "" for item in document.texts] + [cell.text for cell in cells]:
            words += len(text.split())
            hits.update((span.kind, text[span.start : span.end]) for span in patterns.find(text))
        started = time.process_time()
        redact(contents, [], ConvertOptions(redact=True))
        seconds += time.process_time() - started
    for (kind, value), times in sorted(hits.items()):
        print(kind, times, repr(value))
    print(f"{len(files)} pages, {words:,} words, {hits.total()} flagged, {seconds:.1f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="folders of real HTML pages")
    parser.add_argument("--count", type=int, default=1000, help="values of each kind")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--names", help="an NER model, to measure names too")
    arguments = parser.parse_args()
    generated(arguments.count, arguments.seed, arguments.names)
    if arguments.folders:
        real(arguments.folders)
