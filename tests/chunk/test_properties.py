"""The promises, over seeded random documents."""

import random

import pytest
from tests.chunk.generate import HEADING_LETTERS, NAME_LETTERS, Generated, body_only
from tests.chunk.helpers import FAMILIES, chunk, column, true_counts

LIMITS = [16, 16, 17, 24, 32, 64, 128, 256, 512, 8192]


def random_options(pick, limit):
    options = {"chunker": pick.choice(["hybrid"] * 5 + ["line"] * 2 + ["hierarchical", "trivial"])}
    choices = {
        "tables": pick.choice(["html", "triplet"]),
        "prefix": pick.choice(["passage: ", "doc", "a:\n"]),
        "merge_peers": False,
        "merge_list_items": False,
        "repeat_table_header": False,
        "omit_header_on_overflow": True,
        "omit_prefix_on_overflow": True,
        "always_emit_headings": True,
        "image_placeholder": "[picture]",
    }
    if options["chunker"] in ("hybrid", "line"):
        choices |= {"min_tokens": limit // 2, "overlap": limit // 5}
    return options | {key: value for key, value in choices.items() if pick.random() < 0.2}


def only(letters, text):
    return "".join(char for char in text if char in letters)


def check(seed, name):
    pick = random.Random(f"{seed} {name}")
    limit = pick.choice(LIMITS)
    options = random_options(pick, limit)
    made = Generated(pick.random(), scale=8 if limit > 512 else 1)
    chunks = chunk(made.out, limit, name, **options)
    contents = column(chunks, "contents")

    assert chunks == chunk(made.out, limit, name, **options)
    assert column(chunks, "token_count") == true_counts(contents, name)
    assert all(text.strip() for text in contents)
    assert all(row["contents"].endswith(row["raw_text"]) for row in chunks)
    if options["chunker"] in ("hybrid", "line"):
        assert max(column(chunks, "token_count"), default=0) <= limit
    if not options.get("omit_prefix_on_overflow"):
        assert all(text.startswith(options.get("prefix", "")) for text in contents)
    for row in chunks:
        assert all(
            0 <= p["span"][0] <= p["span"][1] <= len(row["raw_text"]) for p in row["provenance"]
        )

    # A label that is cut has repeated ones between its parts.
    for letters in HEADING_LETTERS, NAME_LETTERS:
        written = only(letters, "".join(contents))
        for label in made.labels:
            rest = iter(written)
            assert all(char in rest for char in only(letters, label))

    expected = "".join(char for char, _ in made.body)
    arrived = body_only("".join(column(chunks)))
    if options.get("overlap") or options.get("tables") == "triplet":  # these repeat on purpose
        rest = iter(arrived)
        assert all(char in rest for char in expected)
        return
    assert arrived == expected
    at = 0
    for row in chunks:
        text = row["raw_text"]
        pages = [page for _, page in made.body[at : at + len(body_only(text))]]
        at += len(pages)
        cited = [(p["page"], text[slice(*p["span"])]) for p in row["provenance"]]
        assert [page for page, share in cited for _ in body_only(share)] == pages
        if text:
            assert row["page_numbers"] == sorted({page for page, share in cited if share.strip()})


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("seed", range(60))
def test_chunks_fit_count_true_lose_nothing_and_cite_their_own_pages(seed, name):
    check(seed, name)
