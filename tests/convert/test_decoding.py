"""Text in the encodings that people save."""

import pytest
from tests.convert.reading import converted, texts

ENGLISH = (
    "The committee met on Tuesday and approved the budget for the coming year.\n"
    "Members asked that the minutes be sent to every department within a week.\n"
)
SENTENCES = {
    "cp1250": "Zażółć gęślą jaźń. Wniosek został przyjęty większością głosów członków zarządu.",
    "cp1251": "Комитет утвердил бюджет на следующий год и разослал протокол всем отделам.",
    "cp1252": "Die Mitglieder äußerten große Bedenken über die Höhe der jährlichen Beiträge.",
    "cp932": "委員会は来年度の予算を承認し、議事録をすべての部署に送付しました。",
    "iso2022_jp": "委員会は来年度の予算を承認し、議事録をすべての部署に送付しました。" * 9,
    "utf-16-le": "Комитет утвердил бюджет на следующий год.",
}


@pytest.mark.parametrize("word", ["café", "25°C", "François", "Malmö", "Acme®", "£1,200"])
def test_english_with_one_other_character_is_windows_1252(word):
    text = f"{ENGLISH * 8}They spoke of {word} at length.\n{ENGLISH * 8}".strip()
    assert texts("a.txt", text.encode("cp1252")) == [text]
    assert not converted("a.txt", text.encode("cp1252")).warnings


@pytest.mark.parametrize("encoding", SENTENCES)
def test_letters_that_come_late_in_a_long_file_decide(encoding):
    late = " ".join([SENTENCES[encoding]] * 5)
    data = f"{ENGLISH * 400}\n{late}\n".encode(encoding)
    assert texts("a.txt", data)[-1] == late


def test_a_guess_that_could_change_a_currency_is_named():
    data = "Item,Price\nTea,£5.20\nCake,£3.10\n".encode("cp1252")
    result = converted("a.txt", data)
    assert "£5.20" in result.contents.decode() or "encoding is ambiguous" in result.warnings[0]
