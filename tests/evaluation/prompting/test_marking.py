import dataclasses

import pytest

from cr_refiner.chains.verifier import Verdict
from cr_refiner.edits.operations import Edit, Looks, SetLooks, Subject
from cr_refiner.evaluation.prompting.cases import SHIPPED_CASES, read_cases
from cr_refiner.evaluation.prompting.summary import calibration_of, summarise
from cr_refiner.evaluation.prompting.tasks import TASKS
from cr_refiner.evaluation.prompting.trial import Trial


def cases_of(name, library, split=None):
    return read_cases(SHIPPED_CASES / f"{name}.jsonl", library, split)


@pytest.mark.parametrize("name", TASKS)
def test_the_built_in_parser_is_a_row_with_no_model(demo_library, name):
    trial = Trial(TASKS[name](demo_library), cases_of(name, demo_library), [])
    (row,) = summarise(trial, trial.run(max_calls=0)).rows
    assert row.label == "built-in" and row.accuracy.value > 0.6
    tune, test = ({case.edit for case in cases_of(name, demo_library, split)} for split in ("tune", "test"))
    assert not tune & test and len(tune | test) == row.accuracy.n


def test_one_meaning_written_two_ways_is_right_and_another_meaning_is_not(demo_library):
    task = TASKS["parser"](demo_library)
    expected = {"operations": [{"op": "set", "object": "bed", "looks": ["green", "linen"]}]}
    case = dataclasses.replace(cases_of("parser", demo_library, "test")[0], expected=expected)
    green, linen = Looks(colors=["green"]), Looks(materials=["linen"])
    grey_bed = Subject(kind="double bed", looks=Looks(colors=["grey"]))

    def faults(*operations, unsupported=()):
        mark = task.mark(case, [Edit(operations=operations, unsupported=unsupported)])
        return [field for field, right in mark.fields.items() if not right]

    both = [SetLooks(subject=grey_bed, looks=linen), SetLooks(subject=Subject(kind="bed"), looks=green)]
    assert faults(*both) == []
    assert faults(*both, unsupported=["fancy"]) == ["unsupported"]
    assert faults(both[0]) == ["values"]
    assert faults(*(SetLooks(subject=Subject(kind="desk"), looks=each) for each in (green, linen))) == [
        "objects", "values",
    ]  # fmt: skip


def test_a_misreading_shows_in_retrieval(demo_library):
    task = TASKS["parser"](demo_library)
    expected = {"operations": [{"op": "set", "object": "wardrobe", "looks": ["white"]}]}
    case = dataclasses.replace(cases_of("parser", demo_library, "test")[0], expected=expected)
    white, black = (
        Edit(operations=[SetLooks(subject=Subject(kind="wardrobe"), looks=Looks(colors=[colour]))])
        for colour in ("white", "black")
    )
    assert (task.mark(case, [white]).retrieval, task.mark(case, [black]).retrieval) == (1, 0)


@pytest.mark.parametrize(
    ("confidences", "right", "first"), [((0.9, 0.1), True, 1), ((0.9, 0.8), False, 1), ((0.5, 0.5), False, 0)]
)
def test_a_tie_earns_the_verifier_nothing(demo_library, confidences, right, first):
    case = cases_of("verifier", demo_library)[0]
    mark = TASKS["verifier"](demo_library).mark(case, [Verdict(confidence=each) for each in confidences])
    assert (mark.right, mark.retrieval) == (right, first)


def test_calibration_equals_values_worked_out_by_hand():
    calibration = calibration_of([(1.0, True), (0.8, False), (0.1, False), (0.1, False)])
    assert calibration.brier == pytest.approx((0 + 0.64 + 0.01 + 0.01) / 4)
    assert calibration.expected_error == pytest.approx((2 * 0.4 + 2 * 0.1) / 4)
