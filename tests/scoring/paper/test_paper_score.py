"""Expected values are worked out by hand from the paper, or come from POT and a general-purpose optimiser."""

import math

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.optimize import minimize

from cr_refiner.errors import InputError
from cr_refiner.rooms.generator import generate_rooms
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.scoring.paper.columns import PaperColumns
from cr_refiner.scoring.paper.costs import mismatch_costs
from cr_refiner.scoring.paper.entity import QueryEntity
from cr_refiner.scoring.paper.prior import size_asked, structural_bonus
from cr_refiner.scoring.paper.score import score_rooms
from cr_refiner.scoring.paper.settings import PaperSettings
from cr_refiner.scoring.paper.transport import solve


def thing(category, style=None, material=None, at=None, size=None):
    return RoomObject(category, style, material, position=at and (at[0], 0, at[1]), size=size)


def columns(*rooms):
    return PaperColumns.of(Room(str(n), objects=tuple(objects)) for n, objects in enumerate(rooms))


def costs(objects, **fields):
    return mismatch_costs(QueryEntity(**fields), columns(objects), PaperSettings()).tolist()


def bonus(rooms, text, settings=None, **fields):
    chosen = PaperSettings(**{"size_bonus": 1, "size_penalty": 0.25, "direction_bonus": 1, **(settings or {})})
    return structural_bonus(QueryEntity(**fields), text, columns(*rooms), chosen).tolist()


def solved(rows, **settings):
    shape = columns(*([thing("desk")] * len(row) for row in rows))
    return solve(np.concatenate(rows, dtype=float), shape, PaperSettings(**settings))


def test_eq_1_weighs_category_style_material_and_direction_as_4_3_2_1():
    objects = [
        thing("Nightstand", "Modern", "Marble", (-1, 0)),
        thing("Nightstand", "Modern", "Wood", (1, 0)),
        thing("Wardrobe", "Modern", None, (-1, 0)),
    ]
    query = {"category": "Nightstand", "material": "Marble", "spatial": "left"}
    assert costs(objects, style="Modern", **query) == pytest.approx([0, 0.2 + 0.1, 0.4 + 0.1])
    assert costs(objects, style="Nordic", **query) == pytest.approx([0.3, 0.6, 0.8])


def test_a_null_field_has_no_term():
    objects = [thing("Nightstand", material="Wood"), thing("Wardrobe", material="Marble")]
    assert costs(objects, category="Nightstand") == [0, 1]
    assert costs(objects, category="Nightstand", material="Marble") == pytest.approx([0.2 / 0.6, 0.4 / 0.6])
    assert costs(objects) == [0, 0]


def test_any_object_of_the_room_can_supply_the_style_but_not_the_material():
    objects = [thing("Desk", "Modern", "Wood"), thing("Shelf", "Nordic", "Metal"), thing("Shelf")]
    assert costs(objects, style="Nordic") == [0, 0, 0]
    assert costs(objects, material="Metal") == [1, 0, 0.5]


def test_style_costs_a_half_where_neither_object_nor_room_has_one():
    assert costs([thing("Desk"), thing("Shelf")], style="Nordic") == [0.5, 0.5]


@pytest.mark.parametrize("cost", [0.5, 1.0])
def test_an_unlabelled_object_in_a_room_of_other_styles_costs_what_the_settings_say(cost):
    room, settings = columns([thing("Desk", "Modern"), thing("Shelf")]), PaperSettings(unlabelled_style=cost)
    assert mismatch_costs(QueryEntity(style="Nordic"), room, settings).tolist() == [1, cost]


def test_labels_are_compared_as_equals_and_descriptions_are_not_read():
    beds = [thing("King-size Bed"), thing("Single bed"), RoomObject("Desk", description="A king-size bed.")]
    assert costs(beds, category="King-size Bed") == costs(beds, category="double bed") == [0, 1, 1]
    woods = [thing("Desk", material=label) for label in ("Wood", "Solid Wood", "Others")]
    assert costs(woods, material="Wood") == [0, 1, 1]


def test_a_name_that_is_no_label_meets_the_labels_that_cover_it_or_that_it_covers():
    assert costs([thing("King-size Bed"), thing("Single bed"), thing("Desk")], category="bed") == [0, 0, 1]
    assert costs([thing("Pendant Lamp"), thing("Ceiling Lamp")], category="chandelier") == [0, 1]
    assert costs([thing("Desk", material="Wood"), thing("Desk", material="Metal")], material="oak") == [0, 1]
    assert costs([thing("Desk", "Ming Qing")], style="Chinese") == [0]


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        ("left", [0, 1, 1, 1]),
        ("right", [1, 0, 1, 1]),
        ("front", [1, 1, 0, 1]),
        ("behind", [0, 1, 1, 1]),
        ("near", [1, 1, 0, 1]),
        ("far", [0, 0, 1, 1]),
    ],
)
def test_direction_is_a_sign_or_a_distance_from_the_centroid(direction, expected):
    objects = [thing("Desk", at=(-4, -1)), thing("Desk", at=(4, 0)), thing("Desk", at=(0, 1)), thing("Desk")]
    assert costs(objects, spatial=direction) == expected


def test_eq_2_for_one_object_is_its_cost_times_the_mass_kept():
    # Setting the derivative of 0.5 t + 0.01 t log t + (t log t - t + 1) to 0 gives log t = -0.51 / 1.01.
    assert solved([[0.5]])[0] == pytest.approx(0.5 * math.exp(-0.51 / 1.01), rel=1e-12)


@pytest.mark.parametrize(("epsilon", "tau"), [(0.05, 1.0), (0.3, 0.2)])
def test_the_closed_form_is_the_minimum_of_eq_2(epsilon, tau):
    matrix = np.array([0.3, 0.35, 0.5, 0.3])

    def objective(logs):
        plan = np.exp(logs)
        mass = plan.sum()
        return plan @ matrix + epsilon * plan @ logs + tau * (mass * np.log(mass) - mass + 1)

    plan = np.exp(minimize(objective, np.full(4, -2.0), method="BFGS", tol=1e-12).x)
    assert solved([matrix], epsilon=epsilon, tau=tau)[0] == pytest.approx(plan @ matrix, rel=1e-4)


@pytest.mark.parametrize("solver", ["balanced", "unbalanced"])
@pytest.mark.parametrize(("epsilon", "tau"), [(0.01, 1.0), (0.2, 0.3)])
def test_the_closed_forms_agree_with_pot_on_random_costs(solver, epsilon, tau):
    rng = np.random.default_rng(0)
    rows = [rng.random(count) for count in (*rng.integers(1, 15, 40), 0)]
    settings = {"solver": solver, "epsilon": epsilon, "tau": tau}
    assert solved(rows, **settings) == pytest.approx(solved(rows, engine="pot", **settings), rel=1e-8)


def test_a_tiny_epsilon_does_not_underflow():
    assert solved([[0.9, 1.0]], epsilon=1e-9)[0] == pytest.approx(0.9 * math.exp(-0.9))


@pytest.mark.parametrize(("gather", "expected"), [("min", 0.2), ("mean", 0.5), ("sum", 1.0)])
def test_the_additive_solver_gathers_costs_and_an_empty_room_costs_one(gather, expected):
    assert solved([[0.2, 0.8], []], solver="additive", additive=gather).tolist() == [expected, 1.0]


SINGLE, KING, NO_BED = [thing("Single bed")], [thing("King-size Bed")], [thing("Desk")]


def test_the_size_branch_rewards_the_class_penalises_another_and_ignores_rooms_without_the_family():
    rooms = [SINGLE, KING, NO_BED, KING + SINGLE, []]
    assert bonus(rooms, "a smaller bed", category="King-size Bed", axis="GEO") == [1, -0.25, 0, 1, 0]
    assert bonus(rooms, "another bed", category="King-size Bed", axis="GEO") == [0] * 5


def test_an_object_with_no_size_word_is_classed_by_its_footprint():
    sizes = [(1.0, 2, 0.5), (1.8, 2, 0.6), (3.0, 2, 0.6), None]
    rooms = [*([thing("Wardrobe", size=size)] for size in sizes), [thing("Nightstand", size=(0.4, 0.4, 0.4))]]
    query = {"text": "a compact wardrobe", "category": "Wardrobe", "axis": "GEO"}
    assert bonus(rooms, settings={"size_from": "label_or_box"}, **query) == [1, -0.25, -0.25, 0, 0]
    assert bonus(rooms, settings={"size_from": "label"}, **query) == [0] * 5


@pytest.mark.parametrize(
    ("rule", "tied", "outvoted"),
    [
        ("most_then_last", "small", "large"),
        ("most_then_first", "large", "large"),
        ("most_or_none", None, "large"),
        ("last", "small", "small"),
    ],
)
def test_each_rule_settles_rival_size_words_as_its_name_says(rule, tied, outvoted):
    settings = PaperSettings(size_words=rule)
    assert size_asked("Replace the large king-size bed with a smaller single", settings) == tied
    assert size_asked("Replace the large king-size bed with a single", settings) == outvoted


def test_the_anchor_is_the_first_other_object_whose_first_word_is_in_the_text():
    room = [thing("Wardrobe", at=(5, 0)), thing("Nightstand", at=(1, 0)), thing("Desk", at=(0, 0))]
    query = {"category": "Nightstand", "spatial": "right", "axis": "SPA"}
    assert bonus([room], "the nightstand to the right of the desk", **query) == [1]
    assert bonus([room], "the nightstand to the right", **query) == [0]  # The wardrobe stands in.


def test_the_subject_is_the_first_of_its_category():
    left, right, desk = thing("Nightstand", at=(-1, 0)), thing("Nightstand", at=(1, 0)), thing("Desk", at=(0, 0))
    rooms = [[right, left, desk], [left, right, desk], [right, left], [desk]]
    assert bonus(rooms, "nightstand right of desk", category="Nightstand", spatial="right", axis="SPA") == [1, 0, 0, 0]


@pytest.mark.parametrize(("direction", "expected"), [("near", [1, 0, 0, 0]), ("far", [0, 0, 0, 1])])
def test_near_is_under_one_and_a_half_metres_and_far_over_three(direction, expected):
    rooms = [[thing("Shelf", at=(x, 0)), thing("Desk", at=(0, 0))] for x in (1.4, 1.6, 2.9, 3.1)]
    assert bonus(rooms, "by the desk", category="Shelf", spatial=direction, axis="SPA") == expected


@pytest.mark.parametrize(
    ("settings", "axis", "expected"),
    [
        ({"router": "axis"}, "STY", 0),
        ({"router": "axis"}, "MAT", 0),
        ({"router": "axis"}, "GEO", 1),
        ({"router": "axis"}, "SPA", 10),
        ({"router": "axis"}, "CMP", 11),
        ({"router": "none"}, "CMP", 0),
        ({"router": "bbox"}, "SPA", 1),
        ({"router": "oracle", "true_axis": "SPA"}, "GEO", 10),
    ],
)
def test_the_router_picks_the_branches(settings, axis, expected):
    room = [thing("Single bed", at=(-1, 0)), thing("Desk", at=(0, 0))]
    query = {"category": "Single bed", "spatial": "left", "axis": axis}
    assert bonus([room], "a single bed left of the desk", settings | {"direction_bonus": 10}, **query) == [expected]


def test_the_oracle_router_asks_for_the_true_axis():
    with pytest.raises(InputError, match="true_axis"):
        bonus([SINGLE], "a single bed", {"router": "oracle"}, category="Single bed")


def test_eq_3_subtracts_the_prior_from_all_and_the_confidence_from_the_best_three():
    entity, settings = QueryEntity(category="Single bed", axis="GEO"), PaperSettings(size_bonus=1, size_penalty=0.25)
    scores = score_rooms(entity, "a single bed", columns(KING, NO_BED, SINGLE, SINGLE), settings)
    wrong = math.exp(-1)  # A cost of 1 keeps a mass of exp(-1.01 / 1.01).
    assert scores.total == pytest.approx([wrong + 0.3 * 0.25, wrong, -0.3, -0.3])
    assert scores.order().tolist() == [2, 3, 1, 0]
    verified = scores.verified([0.2, 0.8, 1.0])
    assert verified.total == pytest.approx([wrong + 0.075, wrong - 0.5, -0.4, -0.7])
    assert verified.order().tolist() == [3, 2, 1, 0]


def test_a_room_scores_the_same_alone_as_among_others():
    rooms = [*generate_rooms(30, seed=2), Room("empty")]
    entity = QueryEntity(category="nightstand", style="Nordic", material="marble", spatial="near")
    text, rows = "a small nightstand near the wardrobe", [30, 7, 0, 7, 21]
    together = score_rooms(entity, text, PaperColumns.of(rooms).take(rows)).total.tolist()
    assert together == [score_rooms(entity, text, PaperColumns.of([rooms[row]])).total[0] for row in rows]
    assert score_rooms(entity, text, PaperColumns.of([])).order().tolist() == []


@pytest.mark.parametrize("wrong", [{"epsilon": 0}, {"tau": math.inf}, {"prior_weight": math.nan}, {"beta": 1}])
def test_settings_that_make_no_sense_are_refused(wrong):
    with pytest.raises(ValidationError):
        PaperSettings(**wrong)
