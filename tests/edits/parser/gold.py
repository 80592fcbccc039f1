"""Compares a parse with a model-labelled edit, as sets of claims about the reference's own objects."""

from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import default_vocabulary

_KINDS = {"king_bed": "double bed", "l_sofa": "L-shaped sofa", "dresser": "chest of drawers"}


def labelled_claims(labels, room):
    vocabulary, claims = default_vocabulary(), set()
    trees = {"style": vocabulary.styles, "material": vocabulary.materials, "color": vocabulary.colors}
    for label in labels:
        looks = {tree.resolve(label[facet]) for facet, tree in trees.items() if facet in label}
        looks |= {vocabulary.features.resolve(label["feature"])} if "feature" in label else set()
        on, new, anchor = (
            label.get(key) and (_KINDS.get(label[key]) or vocabulary.kinds.resolve(label[key]))
            for key in ("on", "with", "anchor")
        )
        op = "set" if label["op"] == "restyle" else label["op"]
        details = [label.get(key) for key in ("to", "dimension", "min", "max", "n", "relation")]
        claims |= _claims(op, on, room, looks, new, anchor, details)
    return claims


def parsed_claims(edit, room):
    claims = {("unsupported", words) for words in edit.unsupported}
    for operation in edit.operations:
        fields = dict(operation)
        op, subject, place, looks = operation.op, fields.get("subject"), fields.get("place"), fields.get("looks")
        if op == "keep" or operation.soft:
            continue
        names = {name for _, listed in looks or () for name in listed}
        kind = fields.get("kind")
        if kind == "chandelier":
            kind, names = "pendant lamp", names | {kind}
        on, new = (subject.kind, kind) if subject else (kind, None)
        low, high, number = fields.get("at_least"), fields.get("at_most"), None
        if op == "count":
            low, high, number = (None, None, low) if low == high else (low, high, None)
        if op == "remove" and subject.count:
            op, number = "count", len(_objects(on, room)) - subject.count
        details = [fields.get("to"), fields.get("dimension"), low, high, number, place and place.relation]
        claims |= _claims(op, on, room, names, new, place and place.anchor, details)
    return claims


def _claims(op, kind, room, looks, new, anchor, details):
    on = kind if op == "add" else _objects(kind, room) or kind
    details = tuple(round(each, 2) if isinstance(each, float) else each for each in details)
    if op in ("set", "avoid"):
        return {(op, on, name) for name in looks}
    return {(op, on, frozenset(looks), new, _objects(anchor, room) or anchor, details)}


def _objects(kind, room):
    read = trait_reader(default_vocabulary())
    return frozenset(i for i, thing in enumerate(room.objects) if f"kind:{kind}" in read(thing).tags)
