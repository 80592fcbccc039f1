"""Model-written conversations. After each thing said come the edits that should then be in force, in any order."""

from cr_refiner.edits.phrasing import read_back

BEDROOM, LIVING_ROOM = "demo/bedroom-1", "demo/living-room-2"


def edits_of(turn):
    return sorted(read_back(chip.operation) for chip in turn.chips)


SCRIPTS = {
    "a colour replaces a colour and keeps the material": (LIVING_ROOM, [
        ("make the sofa leather", "make the sofa leather"),
        ("make it green", "make the sofa leather", "make the sofa green"),
        ("actually blue", "make the sofa leather", "make the sofa blue"),
    ]),
    "one of two looks is changed": (LIVING_ROOM, [
        ("a blue velvet sofa", "make the sofa blue, velvet"),
        ("make it leather", "make the sofa blue", "make the sofa leather"),
        ("forget the colour", "make the sofa leather"),
    ]),
    "smaller adds up": (BEDROOM, [
        ("a smaller wardrobe", "make the wardrobe smaller"),
        ("smaller still", "make the wardrobe much smaller"),
        ("no, make it bigger", "make the wardrobe larger"),
    ]),
    "smaller still finds its object again": (BEDROOM, [
        ("make the wardrobe smaller", "make the wardrobe smaller"),
        ("marble nightstands", "make the wardrobe smaller", "make the nightstand marble"),
        ("smaller still", "make the wardrobe much smaller", "make the nightstand marble"),
    ]),
    "a removal is taken back": (BEDROOM, [
        ("get rid of the wardrobe", "remove the wardrobe"),
        ("add a desk", "remove the wardrobe", "add a desk"),
        ("bring the wardrobe back", "add a desk"),
    ]),
    "it comes back": (LIVING_ROOM, [
        ("lose the coffee table", "remove the coffee table"),
        ("hmm, put it back", ),
        ("make it glass", "make the coffee table glass"),
    ]),
    "looks fold into an addition": (BEDROOM, [
        ("add a desk", "add a desk"),
        ("make it oak", "add an oak desk"),
        ("in white", "add a white oak desk"),
        ("actually, no desk", ),
    ]),
    "looks fold into a swap": (BEDROOM, [
        ("swap the bed for a single bed", "swap the bed for a single bed"),
        ("make it leather", "swap the bed for a leather single bed"),
        ("a bunk bed instead", "swap the bed for a leather bunk bed"),
    ]),
    "a swap is swapped back": (BEDROOM, [
        ("replace the bed with a single", "swap the bed for a single bed"),
        ("add a rug", "swap the bed for a single bed", "add a rug"),
        ("go back to a double bed", "add a rug"),
    ]),
    "a new bed inherits the old one's looks": (BEDROOM, [
        ("a blue bed", "make the bed blue"),
        ("swap the bed for a single bed", "swap the bed for a blue single bed"),
        ("undo", "make the bed blue"),
    ]),
    "undo and redo": (LIVING_ROOM, [
        ("a leather sofa", "make the sofa leather"),
        ("a marble coffee table", "make the sofa leather", "make the coffee table marble"),
        ("undo", "make the sofa leather"),
        ("undo that", ),
        ("redo", "make the sofa leather"),
        ("redo", "make the sofa leather", "make the coffee table marble"),
    ]),
    "undo restores what it means": (LIVING_ROOM, [
        ("a leather sofa", "make the sofa leather"),
        ("a marble coffee table", "make the sofa leather", "make the coffee table marble"),
        ("scratch that, and make it black", "make the sofa leather", "make the sofa black"),
    ]),
    "one edit is dropped by number": (BEDROOM, [
        ("a leather bed and marble nightstands", "make the bed leather", "make the nightstand marble"),
        ("add a mirror", "make the bed leather", "make the nightstand marble", "add a mirror"),
        ("drop edit 2", "make the bed leather", "add a mirror"),
        ("drop the first edit", "add a mirror"),
    ]),
    "one edit is dropped by name": (BEDROOM, [
        ("marble nightstands", "make the nightstand marble"),
        ("add a desk", "make the nightstand marble", "add a desk"),
        ("forget the marble", "add a desk"),
        ("never mind the desk", ),
    ]),
    "starting over can be undone": (LIVING_ROOM, [
        ("make the whole room industrial", "make the whole room industrial"),
        ("let's start over", ),
        ("undo", "make the whole room industrial"),
    ]),
    "a style replaces a style": (BEDROOM, [
        ("make the room Japanese", "make the whole room Japanese"),
        ("actually minimalist", "make the whole room minimalist"),
        ("add a plant", "make the whole room minimalist", "add a plant"),
    ]),
    "a ban lifts a wish": (LIVING_ROOM, [
        ("a black leather sofa", "make the sofa black, leather"),
        ("no black anywhere", "make the sofa leather", "nothing black anywhere"),
        ("a black coffee table", "make the sofa leather", "make the coffee table black"),
    ]),
    "bans add up": (LIVING_ROOM, [
        ("the sofa should not be grey", "make the sofa anything but grey"),
        ("not beige either", "make the sofa anything but grey", "make the sofa anything but beige"),
        ("ok, make it grey", "make the sofa anything but beige", "make the sofa grey"),
    ]),
    "limits narrow": (BEDROOM, [
        ("the wardrobe under 1.8 m wide", "make the wardrobe at most 1.80 m wide"),
        ("at least 1.2 m wide", "make the wardrobe between 1.20 m and 1.80 m wide"),
        ("make it at least 2.2 m wide", "make the wardrobe at least 2.20 m wide"),
    ]),
    "lengths add up": (LIVING_ROOM, [
        ("make the sofa 20 cm narrower", "make the sofa 0.20 m narrower"),
        ("make it 10 cm narrower", "make the sofa 0.30 m narrower"),
        ("and lower", "make the sofa 0.30 m narrower", "make the sofa lower"),
    ]),
    "counts follow": (BEDROOM, [
        ("only one nightstand", "have exactly 1 nightstand"),
        ("add another nightstand", "have exactly 2 nightstands"),
        ("no nightstands at all", "remove the nightstand"),
    ]),
    "additions add up": (LIVING_ROOM, [
        ("add a floor lamp", "add a floor lamp"),
        ("add another floor lamp", "add 2 floor lamps"),
        ("remove one of the floor lamps", "add a floor lamp"),
    ]),
    "it is the new armchair, not the old one": (LIVING_ROOM, [
        ("add another armchair", "add an armchair"),
        ("make it green", "add a green armchair"),
        ("make all the armchairs red", "add an armchair", "make the armchair red"),
    ]),
    "a place replaces a place": (BEDROOM, [
        ("add a desk next to the window", "add a desk next to the window"),
        ("move it next to the wardrobe", "add a desk next to the wardrobe"),
        ("remove the wardrobe", "add a desk", "remove the wardrobe"),
    ]),
    "a removal ends what was asked of the object": (LIVING_ROOM, [
        ("a round marble coffee table", "make the coffee table round, marble"),
        ("make it square", "make the coffee table marble", "make the coffee table square"),
        ("take the coffee table out", "remove the coffee table"),
    ]),
    "unusable words pass": (BEDROOM, [
        ("a leather bed", "make the bed leather"),
        ("put a giraffe on a skateboard", "make the bed leather"),
        ("make it black", "make the bed leather", "make the bed black"),
    ]),
    "a result becomes the reference": (LIVING_ROOM, [
        ("a leather sofa", "make the sofa leather"),
        ("more", "make the sofa leather"),
        ("why not the third?", "make the sofa leather"),
        ("use the second one and make it blue", "make the sofa blue"),
        ("undo", "make the sofa leather"),
    ]),
    "a finish is relaxed step by step": (BEDROOM, [
        ("a teak wardrobe", "make the wardrobe teak"),
        ("relax edit 1", "make the wardrobe wood"),
        ("relax edit 1", "if possible, make the wardrobe wood"),
        ("relax edit 1", ),
    ]),
    "a brief grows": (None, [
        ("a bedroom with a desk", "look among bedrooms", "add a desk"),
        ("make it walnut", "look among bedrooms", "add a walnut desk"),
        ("make it a study", "look among studies", "add a walnut desk"),
    ]),
    "moods, and the same again": (BEDROOM, [
        ("make the room darker", "make the whole room feel darker"),
        ("lighter, actually", "make the whole room feel lighter"),
        ("a walnut wardrobe", "make the whole room feel lighter", "make the wardrobe walnut"),
        ("same for the nightstands", "make the whole room feel lighter", "make the wardrobe walnut",
         "make the nightstand walnut"),
    ]),
}  # fmt: skip
