"""A room in one sentence, for text embeddings and prompts. It never holds the room's id or keys that we don't know."""

from collections import Counter
from functools import lru_cache

from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import Traits, trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.rooms.words import plural, with_article

MOST_PHRASES = 12
_LONGEST_NAME = 40
_NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight", 9: "nine"}


def caption(room: Room, vocabulary: Vocabulary | None = None) -> str:
    """Such as "A bedroom with a modern grey fabric double bed and two Nordic oak nightstands."

    The bulkiest kinds come first, whatever order the room lists them in.
    """
    vocabulary = vocabulary or default_vocabulary()
    groups = Counter(_entry(traits, vocabulary) for traits in map(trait_reader(vocabulary), room.objects))
    counted = sorted(groups.items())
    phrases = [_phrase(name, count) for (_, _, name), count in counted[:MOST_PHRASES]]
    if rest := sum(count for _, count in counted[MOST_PHRASES:]):
        phrases.append(f"{rest} more")
    listed = " and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:]))) or "no furniture"
    room_type = with_article((vocabulary.room_type(room.type) or "room")[:_LONGEST_NAME])
    return f"A{room_type[1:]} with {listed}."


@lru_cache(maxsize=65_536)
def _entry(traits: Traits, vocabulary: Vocabulary) -> tuple[bool, float, str]:
    width, _, depth = vocabulary.usual_size(traits.kind) or (0.0, 0.0, 0.0)
    names = (traits.style, traits.color, traits.material, traits.kind)
    return traits.role != "furniture", -width * depth, " ".join(name[:_LONGEST_NAME] for name in names if name)


@lru_cache(maxsize=65_536)
def _phrase(name: str, count: int) -> str:
    return with_article(name) if count == 1 else f"{_NUMBERS.get(count, count)} {plural(name)}"
