"""The built-in parser, which needs no model.

Words are tagged from word lists, gathered into noun phrases, and cut into clauses. Each clause gives frames, one for
each object; each frame gives wishes; and the wishes that stand become the edit.
"""

from cr_refiner.edits.operations import MAX_OPERATIONS, Edit, Subject, check_edit_text
from cr_refiner.edits.parser.clauses import split_clauses
from cr_refiner.edits.parser.denials import move_denials
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.framing import frames_of
from cr_refiner.edits.parser.lexicon import lexicon_of
from cr_refiner.edits.parser.measures import read_measures
from cr_refiner.edits.parser.nouns import gather_nouns
from cr_refiner.edits.parser.reader import read_frames
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.senses import settle_senses
from cr_refiner.edits.parser.tagger import tag
from cr_refiner.edits.parser.wishes import Strength, reconcile
from cr_refiner.edits.phrasing import read_back
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

__all__ = ["parse_edit"]


def parse_edit(
    text: str, reference: Room | None = None, vocabulary: Vocabulary | None = None, *, focus: Subject | None = None
) -> Edit:
    """The edit that `text` asks for. `focus` is what "it", or a bare fragment such as "actually blue", is about."""
    text = check_edit_text(text)
    vocabulary = vocabulary or default_vocabulary()
    scene = Scene(reference, vocabulary)
    tokens = settle_senses(read_measures(tag(text, lexicon_of(vocabulary), scene.own_names)))
    clauses = split_clauses(move_denials(gather_nouns(tokens)))
    talk = Discourse(text, scene, frames_of(clauses, scene), focus)
    read_frames(talk)
    wishes = reconcile(talk.wishes, scene)
    operations = tuple(wish.operation for wish in wishes if wish.operation)
    unsupported = tuple(wish.words for wish in wishes if not wish.operation)
    guesses = (wish.operation for wish in wishes if wish.operation and wish.strength == Strength.GUESSED)
    talk.questions += [f"Did you mean: {read_back(operation)}?" for operation in guesses]
    if len(operations) > MAX_OPERATIONS:
        unsupported += (f"the changes after the first {MAX_OPERATIONS}",)
    if not operations and not unsupported:
        unsupported = (text,)
    return Edit(
        operations=operations[:MAX_OPERATIONS],
        unsupported=unsupported,
        questions=tuple(dict.fromkeys(talk.questions)),
    )
