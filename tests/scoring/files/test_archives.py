import bz2
import gzip
import io
import lzma
import random
import tarfile
from functools import partial

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.archives import open_archive, unpack_all
from evalsite.scoring.files.sources import Source
from tests.scoring.files.test_sources import zip_of


def tar_of(files, compression="", **options):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}", **options) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type = tarfile.SYMTYPE
                entry.linkname = content
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


PACKERS = {
    "zip": zip_of,
    "tar": tar_of,
    "gnu.tar": partial(tar_of, format=tarfile.GNU_FORMAT),
    **{f"tar.{kind}": partial(tar_of, compression=kind) for kind in ("gz", "bz2", "xz")},
}


@pytest.mark.parametrize("kind", PACKERS)
def test_every_kind_lists_and_reads_the_same_files(kind):
    long = "d" * 200 + "/b.txt"
    files = {"./run/e\u0301.txt": b"one", long: b"two", "run/._a": b"x", "__MACOSX/a": b"x"}
    archive = open_archive("a", PACKERS[kind](files))
    assert {member.path: member.read() for member in archive.visible} == {"run/é.txt": b"one", long: b"two"}
    assert len(archive.members) == 4


@pytest.mark.parametrize("kind", PACKERS)
def test_one_packed_file_is_read_as_the_file(kind):
    packed = PACKERS[kind]({"run/a.txt.gz": gzip.compress(b"a O\n"), "run/.DS_Store": b"x"})
    assert Source.unpack(f"a.{kind}", packed).data == b"a O\n"


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file_is_an_archive_of_one(compress):
    assert list(unpack_all("in/a.txt.gz", compress(b"text"))) == [("a.txt", b"text")]


def test_text_that_starts_like_an_archive_stays_text():
    for text in (b"BZh9 O\n", b"x" * 256 + b"mustard O\n"):
        assert Source.unpack("a", text).data == text


def test_links_are_left_out():
    assert list(unpack_all("a", tar_of({"link": "a.txt", "a.txt": b"x"}))) == [("a.txt", b"x")]


def test_inner_archives_are_opened_and_workbooks_stay_whole():
    workbook = zip_of({"xl/workbook.xml": "x", "xl/styles.xml": "y"})
    packed = tar_of({"in.zip": zip_of({"a": "1", ".b": "2"}), "t.xlsx": workbook})
    assert dict(unpack_all("a", packed)) == {"in.zip/a": b"1", "t.xlsx": workbook}
    assert dict(unpack_all("a", packed, hidden=True))["in.zip/.b"] == b"2"


@pytest.mark.parametrize("kind", PACKERS)
def test_the_limits_hold_for_all_levels_together(kind):
    inner = zip_of({"a": "x" * 30_000, "b": ""})
    packed = PACKERS[kind]({"1.zip": inner, "2.zip": inner})
    assert len(list(unpack_all("a", packed, 6, 70_000))) == 4
    with pytest.raises(InputError, match="more than 5 files"):
        list(unpack_all("a", packed, 5, 70_000))
    with pytest.raises(InputError, match="larger than the limit"):
        list(unpack_all("a", packed, 6, 50_000))


def test_nesting_is_limited():
    packed = zip_of({"a": zip_of({"b": zip_of({"c": "x"})})})
    assert Source.unpack("a", packed).data == b"x"
    with pytest.raises(InputError, match="more than 3 deep"):
        Source.unpack("a", gzip.compress(packed))


@pytest.mark.parametrize(
    "data",
    [
        tar_of({"a": b"x", "b": b"y"})[:1024],
        tar_of({"a": b"x" * 999})[:900],
        tar_of({"a": b"x"}, pax_headers={"comment": "1" * 100_000}),
    ],
    ids=["cut between files", "cut in a file", "huge header"],
)
def test_a_tar_that_is_not_whole_is_refused(data):
    with pytest.raises(InputError, match="damaged"):
        open_archive("a", data)


@pytest.mark.parametrize("kind", PACKERS)
def test_damage_gives_files_or_our_own_error(kind):
    chance = random.Random(0)
    packed = PACKERS[kind]({"é" * 80: b"one\n" * 50, "b": b"two"})
    refused = 0
    for _ in range(200):
        damaged = bytearray(packed)
        damaged[chance.randrange(min(len(packed), 2_000))] ^= chance.randrange(1, 256)
        try:
            list(unpack_all("a", bytes(damaged)))
        except InputError:
            refused += 1
    assert refused
