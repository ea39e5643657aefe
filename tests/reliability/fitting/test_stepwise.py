from evalsite.reliability.fitting.stepwise import stepwise


def looked_up(table):
    """A fit that reads each variable's F from a table, by the model's variables in alphabetical order."""
    return lambda models: [table.get("".join(sorted(model))) for model in models]


def test_a_variable_that_later_ones_explain_is_dropped():
    table = {
        "a": {"a": 30},
        "b": {"b": 20},
        "c": {"c": 10},
        "ab": {"a": 9, "b": 8},
        "ac": {"a": 9, "c": 5},
        "abc": {"a": 1, "b": 12, "c": 7},
        "bc": {"b": 40, "c": 25},
    }
    steps = stepwise("abc", looked_up(table), 4)
    taken = [(step.action, step.variable) for step in steps]
    assert taken == [("enter", "a"), ("enter", "b"), ("enter", "c"), ("drop", "a"), ("stop", None)]
    assert (steps[-1].selected, steps[-1].f_values) == (("b", "c"), {"a": 1})


def test_a_failed_fit_is_skipped_and_no_variable_is_a_valid_result():
    (stop,) = stepwise("ab", looked_up({"b": {"b": 3.9}}), 4)
    assert (stop.selected, stop.f_values) == ((), {"a": None, "b": 3.9})


def test_it_ends_even_where_entering_and_dropping_would_go_round():
    steps = stepwise("a", looked_up({"a": {"a": 5}}), f_to_enter=4, f_to_stay=6)
    assert [step.action for step in steps] == ["enter", "drop", "stop"]
