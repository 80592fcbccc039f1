import re
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.pipeline import SearchPipeline
from cr_refiner.rooms.geometry import moved
from cr_refiner.views.cards import side_by_side
from cr_refiner.views.client_page import Option, client_page
from cr_refiner.views.results_page import results_page
from tests.views.test_plan import BED, NIGHTSTAND, ROOM, parts, places

EDIT = "make the nightstands marble and lose the wardrobe"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data if self.lasttag != "style" else ""


def cards_of(library, answer):
    return side_by_side(answer.reference, answer.edit, answer.matches or answer.near_misses, library.vocabulary, False)


def marked(card, mark):
    titles = {piece.get("transform"): piece[0].text for piece in parts(card.plan, "piece")}
    return [titles[each.get("transform")] for each in parts(card.plan, mark)]


@pytest.fixture(scope="module")
def answer(demo_library):
    return demo_library.search(EDIT, "demo/bedroom-1", 3)


def test_plans_side_by_side_share_one_scale_and_size(demo_library, answer):
    cards = cards_of(demo_library, answer)
    sheets = {
        re.search(r'(viewBox=".*?").*?(scale\(.*?\))', each.plan, re.S).groups()
        for each in (cards.reference, *cards.results)
    }
    assert len(cards.results) == 3 and len(sheets) == 1


def test_the_changes_are_marked_on_both_sides(demo_library, answer):
    cards = cards_of(demo_library, answer)
    assert ["wardrobe" in title for title in marked(cards.reference, "removed")] == [True]
    assert ["nightstand" in title for title in marked(cards.reference, "changed")] == [True, True]
    for card in cards.results:
        assert {"marble nightstand" in title for title in marked(card, "changed")} == {True}


def test_a_new_look_for_the_whole_room_marks_only_what_is_singled_out(demo_library):
    cards = cards_of(demo_library, demo_library.search("make it modern, with marble nightstands", "demo/bedroom-1"))
    titles = [title for card in (cards.reference, *cards.results) for title in marked(card, "changed")]
    assert len(titles) > 5 and all("nightstand" in title for title in titles)


def test_a_near_miss_marks_the_piece_that_fails():
    library = RoomLibrary.from_rooms([ROOM, replace(ROOM, id="other")])
    [card] = cards_of(library, library.search("a marble nightstand", ROOM.id)).results
    assert [title.partition(",")[0] for title in marked(card, "unmet")] == ["wood nightstand"]


@pytest.mark.parametrize("turn", [0, 37, 90, 180, 251])
def test_a_match_is_turned_to_line_up_with_the_reference(turn):
    long_room = replace(ROOM, outline=((0.0, 0.0), (4.0, 0.0), (4.0, 6.0), (0.0, 6.0)))  # Alone, it would lie sideways.
    other = moved(replace(long_room, id="other", objects=(BED, replace(NIGHTSTAND, material="Marble"))), turn, (3, -8))
    library = RoomLibrary.from_rooms([ROOM, other])
    [card] = cards_of(library, library.search("a marble nightstand", ROOM.id)).results
    assert [[x, z, angle % 360] for x, z, angle in places(card.plan)] == [[0, -190, 0], [130, -280, 0]]


def test_the_results_page_gives_every_reason_and_loads_nothing(answer):
    page = Page(html := results_page(answer, EDIT))
    assert page.tags.count("svg") == 4 and EDIT in page.text
    for match in answer.matches:
        sentences = [match.room_id, *match.differences, *(check.evidence for check in match.checks)]
        assert all(sentence.lower() in page.text.lower() for sentence in sentences)
    assert not {"script", "link", "img"} & set(page.tags) and not {"src", "href"} & page.attributes
    assert "url(" not in html and "@import" not in html


def test_with_no_match_the_page_names_the_condition_and_labels_near_misses(demo_library):
    answer = demo_library.search("a glass wardrobe", "demo/bedroom-1", 2)
    text = Page(results_page(answer, "a glass wardrobe")).text
    assert "No match" in text and answer.blockers[0].message[2:] in text
    assert "Near miss 2" in text and "Match 1" not in text


def test_the_papers_ranking_is_not_called_matches(demo_library):
    answer = SearchPipeline(demo_library, preset="paper").search("a glass wardrobe", "demo/bedroom-1", 3)
    text = Page(results_page(answer, "a glass wardrobe")).text
    assert "The best 3 by the paper's score" in text and "Result 3" in text
    assert "match" not in text.lower() and "alike" not in text


def test_an_imperial_page_has_no_metres(demo_library):
    answer = demo_library.search("a narrower wardrobe", "demo/bedroom-1", 3)
    metric, imperial = (Page(results_page(answer, "narrower", imperial=each)).text for each in (False, True))
    assert re.search(r"\d m\b", metric) and not re.search(r"\d m(\b|²)", imperial) and "sq ft" in imperial


def test_markup_in_names_edits_and_notes_stays_text():
    name = "<img src=x onerror=alert(1)>"
    library = RoomLibrary.from_rooms([replace(ROOM, id=name), replace(ROOM, id=name + "2")])
    answer = library.search("a navy bed", name)
    option = Option(ROOM, cards_of(library, answer).results[0], name, (name,))
    for html in (results_page(answer, name), client_page(None, [option], library.vocabulary, False)):
        assert name in Page(html).text and "img" not in Page(html).tags


def test_the_clients_page_has_notes_and_furniture_but_no_ids_or_scores(demo_library, answer):
    cards = cards_of(demo_library, answer)
    options = [
        Option(match.room, card, "Her favourite") for match, card in zip(answer.matches, cards.results, strict=True)
    ]
    html = client_page(Option(answer.reference, cards.reference), options, demo_library.vocabulary, False)
    text = Page(html).text
    assert all(words in text for words in ("As it is", "Option 3", "Her favourite", "Nightstand × 2", "marble"))
    assert "demo/" not in html and "%" not in text
