import shutil
import subprocess

import numpy as np
import pypdfium2
import pytest

from evalsite.common.scales import PROPORTION
from evalsite.reports.latex import Italic, document
from evalsite.reports.tables import Column, Table, figures

TABLE = Table.from_columns(
    "results",
    "Results",
    {
        Column("system", "System", "name"): ["<b>&", "=東京", Italic("Base")],
        Column("value", "Score", "score"): np.array([0.5, 0.0625, np.nan]),
    },
)


def test_text_aligns_wide_characters_and_numbers():
    assert TABLE.to_text(PROPORTION).splitlines() == [
        "System  Score",
        "------  -----",
        "<b>&    50.00",
        "=東京    6.25",
        "Base        –",
    ]


def test_a_figure_stays_as_it_is_and_only_a_named_column_is_left_out_when_blank():
    table = Table.of((*figures("ID"), "Band", "Team", "Earlier"), [(12345, "", "a", ""), (7, "", "", "")])
    assert table.without_blank("Team", "Earlier").to_text().splitlines() == [
        "   ID  Band  Team",
        "-----  ----  ----",
        "12345        a",
        "    7",
    ]


def test_each_part_of_a_wide_table_repeats_the_first_columns():
    table = Table.of(("Team", "de", "en", "fr"), [("a", 1, 2, 3)])
    parts = table.in_parts([4, 6, 11], room=10)
    assert [part.records() for part in parts] == [[{"Team": "a", "de": 1, "en": 2}], [{"Team": "a", "fr": 3}]]


def test_csv_is_exact_and_holds_no_formula():
    lines = TABLE.to_csv().decode("utf-8-sig").splitlines()
    assert lines == ['"system","value"', '"<b>&",0.5', '"\'=東京",0.0625', '"Base",""']


def test_html_escapes_its_cells():
    assert '<td>&lt;b&gt;&amp;</td><td class="number">50.00</td>' in TABLE.to_html(PROPORTION)


def test_latex_escapes_its_cells_and_rules_off_later_rows():
    document = TABLE.to_latex(PROPORTION, rules_before=[2]).decode()
    assert r"\textless{}b\textgreater{}\& & 50.00 \\" in document
    assert "6.25 \\\\\n\\midrule\n\\textit{Base} & -- \\\\" in document


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_latex_row_may_start_with_a_bracket_or_a_star(tmp_path):
    names = ["one", "[MASK]", "*SEM", "[CLS]"]
    table = Table.from_columns("teams", "Teams", {Column("team", "Team", "name"): names})
    (tmp_path / "teams.tex").write_bytes(document(table.latex_table(PROPORTION, rules_before=[3])))
    subprocess.run(["pdflatex", "-halt-on-error", "teams.tex"], cwd=tmp_path, check=True, capture_output=True)
    words = pypdfium2.PdfDocument(tmp_path / "teams.pdf")[0].get_textpage().get_text_range().split()
    assert [word for word in words if word in names] == names
