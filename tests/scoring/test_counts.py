import io
import zipfile

import numpy as np

from evalsite.scoring.counts import Counts, Tally

COUNTS = Counts(
    3,
    {
        "big": np.array([128, -129, 2**40]),
        "pages": np.array([0.25, 0.5, 0.125]),
        "tags": Tally(np.array([2, 0, 0, 1]), np.array([1, 0, 1, 1]), ("a", "é")),
    },
    ("a warning",),
    {"a": 1},
)


def test_groups_are_summed_and_group_minus_one_is_left_out():
    sums = COUNTS.sum_by(np.array([1, -1, 1]), 2, COUNTS.columns)
    assert sums["pages"].tolist() == [0, 0.375]
    assert sums["tags"].tolist() == [[0, 0], [1, 2]]


def test_stored_counts_open_whole():
    stored = Counts.from_bytes(COUNTS.to_bytes())
    sums = stored.sum_by(np.arange(3), 3, COUNTS.columns)
    assert sums["big"].tolist() == [128, -129, 2**40]
    assert sums["pages"].tolist() == [0.25, 0.5, 0.125]
    assert sums["tags"].tolist() == [[1, 1], [0, 1], [0, 1]]
    assert (stored.labels("tags"), stored.warnings, stored.predicted_labels) == (
        ("a", "é"),
        ("a warning",),
        {"a": 1},
    )


def test_a_digest_equals_the_stored_ones_whatever_the_warnings():
    # The SHA-256 of the names and contents in the `.npz` of these counts, in order of name.
    stored = "ea6b0375d760b985967d4baec6af0e18170541a316e602274fe3875c1601ec57"
    columns = {"hits": np.array([1, 0, 2]), "found": Tally(np.array([0, 2]), np.array([1, 0]), ("a", "b"))}
    assert Counts(3, columns, ("a warning",), {"a": 1}).digest() == stored
    assert Counts(3, columns | {"hits": np.array([1, 2, 0])}).digest() != stored


def test_only_real_numbers_that_shrink_are_packed():
    columns = {"errors": np.random.default_rng(0).random(2000), "halves": np.full(2000, 0.5)}
    data = Counts(2000, columns).to_bytes()
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert archive.getinfo("plain:errors.npy").compress_type == zipfile.ZIP_STORED
    assert archive.getinfo("plain:halves.npy").compress_type == zipfile.ZIP_DEFLATED
    assert Counts.from_bytes(data).columns["errors"].tolist() == columns["errors"].tolist()
