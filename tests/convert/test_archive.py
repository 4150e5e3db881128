import io
import zipfile

import pytest
from tests.helpers import LOCKED, zipped

from chunkmill import ConvertOptions, DocumentError
from chunkmill.convert import archive


def unpack(data, share=(0, 1), **options):
    found = archive.members("a.zip", io.BytesIO(data), ConvertOptions(**options), share)
    return {path: each.reason if isinstance(each, DocumentError) else each for path, each in found}


def test_members_keep_their_paths():
    files = {"x/n.txt": "1", "y\\n.txt": "2", "x/": "", "__MACOSX/x/._n.txt": "junk"}
    found = unpack(zipped(files | {"IN.ZIP": zipped({"n.txt": "3"})}))
    assert found == {"a.zip!/x/n.txt": b"1", "a.zip!/y/n.txt": b"2", "a.zip!/IN.ZIP!/n.txt": b"3"}
    assert set(map(archive.outermost, found)) == {"a.zip"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_members_of_one_name_both_arrive():
    buffer = io.BytesIO(zipped({"n.txt": "1"}))
    with zipfile.ZipFile(buffer, "a") as file:
        file.writestr("n.txt", "2")
    assert sorted(unpack(buffer.getvalue()).values()) == [b"1", b"2"]


def test_shares_partition_the_members_and_one_reports_a_broken_archive():
    data = zipped({f"{n}.txt": str(n) for n in range(30)})
    shares = [unpack(data, (index, 3)) for index in range(3)]
    assert all(shares) and sorted(path for share in shares for path in share) == sorted(
        unpack(data)
    )
    assert [unpack(data[:-30], (i, 2)) for i in range(2)] == [{"a.zip": "corrupt"}, {}]


def test_one_damaged_member_costs_only_itself():
    data = bytearray(zipped({"a.txt": "tide " * 50, "b.txt": "fine"}))
    data[38] ^= 0xFF
    assert unpack(bytes(data)) == {"a.zip!/a.txt": "corrupt", "a.zip!/b.txt": b"fine"}


def test_limits():
    big = zipped({"big.txt": b"0" * (2 << 20), "small.txt": "1"})
    assert unpack(big, max_file_mb=1) == {"a.zip!/big.txt": "too_large", "a.zip!/small.txt": b"1"}
    assert unpack(big, max_unpacked_mb=1) == {"a.zip": "too_large"}
    nested = unpack(zipped({"1.zip": big, "2.zip": big}), max_unpacked_mb=3)
    assert nested["a.zip!/2.zip"] == "too_large" and "a.zip!/1.zip!/big.txt" in nested
    deep = zipped({"n.txt": "1"})
    for _ in range(archive.MAX_NESTING):
        deep = zipped({"a.zip": deep})
    assert list(unpack(deep).values()) == ["too_large"]
    assert unpack(zipped({})) == unpack(b"") == {"a.zip": "empty"}


def test_passwords():
    assert unpack(LOCKED) == unpack(LOCKED, password=["wrong"]) == {"a.zip!/n.txt": "encrypted"}
    assert unpack(LOCKED, password=["wrong", "open sesame"]) == {"a.zip!/n.txt": b"Hi."}
