"""An organiser's own input, against the gold's characters."""

import pytest

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles

GOLD = (
    "# text = Vou ao café\n"
    "1\tVou\t_\tX\t_\t_\t0\troot\t_\t_\n"
    "2-3\tao\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\ta\t_\tX\t_\t_\t4\tcase\t_\t_\n"
    "3\to\t_\tX\t_\t_\t4\tdet\t_\t_\n"
    "3.1\tvazio\t_\tX\t_\t_\t_\t_\t_\t_\n"
    "4\tcafé\t_\tX\t_\t_\t1\tobl\t_\t_\n\n"
    "1\tSim\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
)


def warnings(text):
    side = SideFiles(input=Source("input.txt", text.encode()))
    return load_technology("parsing").read_gold(Source("gold.conllu", GOLD.encode()), side).corpus.warnings


@pytest.mark.parametrize("text", ["Vou ao café Sim", "\ufeffVou\r\nao\r\ncafe\u0301\r\n\r\nSim\r\n", GOLD])
def test_the_golds_text_passes_in_any_layout(text):
    assert warnings(text) == ()


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("Vou ao\ncafe\nSim\n", 2, "where the gold reads"),
        ("Vou ao\ncafé\n", 2, "goes on with"),
        (GOLD.replace("Sim", "Não"), 9, "where the gold reads"),
    ],
)
def test_an_input_that_no_submission_could_fit_is_refused(text, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        warnings(text)
    assert (refusal.value.problems[0].file, refusal.value.problems[0].line) == ("input.txt", line)


def test_an_input_with_ids_gets_a_warning():
    (warning,) = warnings("s1\tVou ao café\ns2\tSim\n")
    assert "first on line 1" in warning
