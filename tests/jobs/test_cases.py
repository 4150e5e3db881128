"""One run over small files as people save them, against model-labelled right results."""

import json
import re
from collections import defaultdict

import pytest
from docling_core.types.doc import DoclingDocument
from tests.conftest import inline_pool
from tests.helpers import ROOT, rows

import chunkmill_jobs
from chunkmill_jobs import pool

FOLDER = ROOT / "tests" / "data" / "cases"
CASES = json.loads((FOLDER / "expect.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    output = tmp_path_factory.mktemp("cases")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "open_pool", inline_pool)
        chunkmill_jobs.run(FOLDER / "inputs", output)
    assert not chunkmill_jobs.verify(output).faults
    found = defaultdict(lambda: defaultdict(list))
    for table in ("documents", "chunks", "failures"):
        for row in rows(output, table):
            found[row["source_path"].partition("!/")[0]][table].append(row)
    return found


def named_cells(text):
    for block in re.findall(r"(?m)(?:^\|.*\n?)+", text):
        header, *body = ([cell.strip() for cell in line.split("|")] for line in block.splitlines())
        for line in body[1:]:
            yield from zip(header, line, strict=False)


@pytest.mark.parametrize("name", CASES)
def test_case(results, name):
    case, result = defaultdict(list, CASES[name]), results[name]
    assert bool(result["documents"]) != bool(result["failures"])
    if case["must_fail"] or (case["may_fail"] and result["failures"]):
        assert result["failures"] or result["documents"][0]["status"] == "partial"
        return
    for document in result["documents"]:
        DoclingDocument.model_validate_json(document["contents"])
    chunks = result["chunks"]
    texts = [chunk["contents"] for chunk in chunks]
    whole = "\n".join(texts)

    def together(group, places):
        return any(all(text in place for text in group) for place in places)

    assert 0 < len(chunks) <= (case["max_chunks"] or len(chunks))
    assert not [text for text in case["must_contain"] if not together([text], texts)]
    assert not [text for text in case["must_not_contain"] if together([text], texts)]
    assert all(any(text in whole for text in group) for group in case["any_of"])
    assert all(together(group, texts) for group in case["same_chunk"])
    assert not any(together(group, texts) for group in case["not_same_chunk"])
    assert all(together(group, whole.splitlines()) for group in case["same_line"])
    assert set(map(tuple, case["cells"])) <= {cell for text in texts for cell in named_cells(text)}
    assert together(case["headings_contain"], [str([chunk["headings"] for chunk in chunks])])
    assert all(whole.count(word) <= most for word, most in dict(case["max_count"]).items())
    if case["distinct_prov"]:
        assert len({str(chunk["provenance"]) for chunk in chunks}) == len(chunks)
    for chunk in chunks:
        pages = {
            page for word, page in dict(case["page_words"]).items() if word in chunk["raw_text"]
        }
        assert not pages or pages == set(chunk["page_numbers"])
