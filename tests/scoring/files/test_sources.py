"""Archives and limits."""

import gzip
import io
import resource
import subprocess
import sys
import zipfile

import msgspec
import pytest

from evalsite.common import limits
from evalsite.common.errors import InputError
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.json_files import read_json
from evalsite.scoring.files.sources import Source


def zip_of(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zip_of({"a.txt": "x", "b.txt": "y"}), "2 files: 'a.txt', 'b.txt'"),
        (zip_of({}), "0 files"),
        (zip_of({"a.txt": "x" * 999})[:-30], "damaged"),
        (gzip.compress(b"x" * 999)[:-9], "damaged"),
    ],
    ids=["two", "none", "cut zip", "cut gzip"],
)
def test_an_archive_without_one_whole_file_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        Source.unpack("upload", data)


def test_only_lf_and_crlf_end_a_line():
    lines = Source("a", "a\u2028b\x0bc\x85d\re\r\n\nf".encode()).lines()
    assert lines.to_pylist() == ["a\u2028b\x0bc\x85d\re", "", "f"]


def test_cr_ends_lines_only_in_a_file_without_lf():
    assert Source("a", b"a\r\rb\r").lines().to_pylist() == ["a", "", "b"]


PAST_A_LIMIT = {
    "unpacked": (lambda: gzip.compress(b"a O\n" * 2**22, 1) * 400, "Unpacked"),
    "entries": (
        lambda: zip_of({f"{n}": "" for n in range(limits.MAX_ARCHIVE_MEMBERS + 1)}),
        "more than 1,000 files",
    ),
    "lines": (lambda: b"a O\n" + b"\n" * limits.MAX_LINES, "30,000,000 lines"),
    "line": (lambda: b"a O\n" + b"a" * limits.MAX_LINE_BYTES + b" O\n", "line 2: The line is longer"),
    "labels": (
        lambda: b"".join(b"a B-%d\n" % n for n in range(limits.MAX_LABELS + 1)),
        "line 10001: The file has more",
    ),
    "accents": (lambda: ("a" + "\u0301\u0323" * 250_000 + " O\n").encode(), "more than 100 accents"),
    "file": (None, "larger than the limit"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(limit, tmp_path):
    make, words = PAST_A_LIMIT[limit]
    path = tmp_path / "big.conll"
    with path.open("wb") as file:
        file.write(make()) if make else file.truncate(8 * limits.MAX_FILE_BYTES)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20,) * 2)

    command = [
        sys.executable,
        "-c",
        "from evalsite.cli.main import main; main()",
        "score",
        "-t",
        "ner",
        path,
        path,
    ]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert (run.returncode, run.stdout) == (2, "")
    assert words in run.stderr


class Point(msgspec.Struct):
    x: int
    note: str = ""


def test_json_is_read_with_a_byte_order_mark_and_brackets_in_strings():
    note = '\\"' + "[" * 99
    data = f'\ufeff{{"x": 1,\r\n"note": "{note}"}}'.encode()
    assert read_json(Source("a", data), Point, "a point", "") == Point(1, note[1:])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'{\n"x":\n' + b"[" * 100_000, "line 3: The JSON nests"),
        (b'{\n"x": }', "line 2"),
        (b'{"x": "1"}', r"\$\.x"),
    ],
    ids=["deep", "malformed", "wrong type"],
)
def test_bad_json_is_refused_with_its_place(data, words):
    with pytest.raises(InputError, match=words):
        read_json(Source("a", data), Point, "a point", "")


def test_a_documents_file_numbers_documents_within_domains():
    marks = read_marks(Source("d", b"\xef\xbb\xbfnews\t01\r\nnews \t 01 \r\n\r\nnews\t1\r\nweb\t1"), 4)
    assert (list(marks.document), list(marks.domain), marks.domains) == (
        [0, 0, 1, 2],
        [0, 0, 0, 1],
        ("news", "web"),
    )


@pytest.mark.parametrize(
    ("data", "words"), [(b"a\nb\n", "2 lines, but the gold has 3"), (b"n\ta\nn\ta\nb\n", "line 3")]
)
def test_a_documents_file_that_does_not_fit_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        read_marks(Source("d", data), 3)
