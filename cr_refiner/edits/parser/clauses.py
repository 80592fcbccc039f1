"""Cuts a sentence into clauses, and tells requests from remarks and wanted values from old ones."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from cr_refiner.edits.parser.tokens import BREAKS, COMMANDS, LOOKS, QUALITIES, WISHES, Noun, Polarity, Token, at

Stance = Literal["request", "fragment", "remark", "reason"]

_ASKING = COMMANDS | WISHES | {"gone", "up", "down"}
_TELLING = frozenset({"is", "speaker", "dislike", "fond", "there_is", "cure"})
_SUBJECTS = frozenset({"speaker", "noun", "which"})
_PREPOSITIONS = frozenset({"for", "in", "on", "prep", "with", "as"})
_PURPOSES = frozenset({"unknown", "make", "provide", "add", "keep", "put", "seats", "cure", "state"})
_LONGEST = 40
"""Tokens in a clause. No one writes more without a break, and the grammar looks at a clause whole."""
_TELLING_ENOUGH = QUALITIES | {"add", "remove", "gone", "swap", "relation", "length", "up", "down", "number", "is"}
_TURNS_OLD = frozenset({"old", "dislike", "too", "was"})
_TURNS_BANNED = frozenset({"not", "except", "without", "no", "less", "remove"})
_TURNS_WANTED = COMMANDS - {"remove"} | {"more", "instead", "want"}
_LEADS = frozenset(
    {"to", "for", "with", "of", "in", "on", "by", "from", "as", "prep", "like", "is", "be", "old", "not", "except"}
    | {"without", "have", "there_is", "where", "than", "dislike", "fond", "match", "relation", "too", "made", "only"}
    | {"bound", "lack", "less", "more", "was", "or", "seats", "up", "down"}
    | COMMANDS
    | WISHES
)
_CLEARS_LEAD = frozenset({"noun", "unknown", "speaker", "cure"}) | QUALITIES


@dataclass(slots=True)
class Clause:
    link: str
    """The tag of the break before it."""
    tokens: list[Token] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    stance: Stance = "fragment"
    nouns: list[Noun] = field(default_factory=list)
    """Those that name a kind."""

    @property
    def kinds(self) -> list[str]:
        return [noun.value for noun in self.nouns]


def split_clauses(tokens: list[Token]) -> list[Clause]:
    clauses = [Clause("stop")]
    for index, token in enumerate(tokens):
        clause = clauses[-1]
        if token.tag in BREAKS:
            if _joins_values(tokens, index):
                continue
            if clause.tokens:
                clauses.append(Clause(token.tag))
            elif token.tag != "comma" and clause.link not in ("if", "because"):
                clause.link = token.tag
            continue
        if clause.tokens and (link := _unmarked_break(clause, tokens, index)):
            clauses.append(clause := Clause(link))
        clause.tokens.append(token)
        clause.tags.add(token.tag)
        if isinstance(token, Noun) and token.head == "kind":
            clause.nouns.append(token)
    clauses = [clause for clause in clauses if clause.tokens]
    for index, clause in enumerate(clauses):
        _demote_idle_verbs(clause)
        clause.stance = _stance(clause, clauses[index - 1] if index else None)
        _mark_polarity(clause)
    return clauses


def _joins_values(tokens: list[Token], index: int) -> bool:
    """Whether a comma or "and" is inside a list or a range: "blue, green or red", "between 140 and 160 cm"."""
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    if tokens[index].tag not in ("comma", "and"):
        return False
    if before.tag in ("length", "area", "number") and at(tokens, index - 2).value == "between":
        return True
    if tokens[index].tag == "and" and at(tokens, index - 2).words.endswith("between"):
        return True
    return after.tag == "or" or (before.tag in LOOKS and after.tag == before.tag and at(tokens, index + 2).tag != "is")


def _unmarked_break(clause: Clause, tokens: list[Token], index: int) -> str:
    """The break that hurried typing leaves out ("sofa is grey i want it blue"), or that opens a purpose."""
    token, before, following = tokens[index], tokens[index - 1], at(tokens, index + 1)
    if len(clause.tokens) >= _LONGEST:
        return "comma"
    if token.tag == "speaker" and token.words in ("i", "we") and before.tag not in WISHES | {"be", "is", "where"}:
        if before.tag in ("fond", "dislike", "unknown", "which") or "noun" not in clause.tags:
            return "comma" if "noun" in clause.tags and following.tag in WISHES else ""
        return "comma" if following.tag in WISHES or len(clause.tokens) > 2 else ""
    if "noun" not in clause.tags:
        brings_a_piece = token.tag == "with" and isinstance(following, Noun) and following.head == "kind"
        return "comma" if brings_a_piece and clause.tags <= {"style", "aspect", "mood", "more"} else ""
    if token.tag == "to" and following.tag in _PURPOSES:
        hangs_on_a_wish = before.tag in WISHES | {"is"} or (isinstance(before, Noun) and before.definite)
        is_a_purpose = not hangs_on_a_wish or clause.tags & (COMMANDS - {"keep"})
        return "because" if is_a_purpose and _says_something(clause) else ""
    if (
        token.tag in COMMANDS
        and token.words.endswith("ing")
        and before.tag not in WISHES | {"is", "be", "of", "speaker"}
    ):
        return "comma" if token.tag == "keep" else "because" if token.tag in ("make", "provide") else ""
    follows_a_thought = before.tag in QUALITIES | {"noun", "gone", "fine", "praise", "length"}
    if token.tag in COMMANDS and follows_a_thought and following.tag == "noun" and _is_bare_verb(token):
        return "comma"
    if before.tag == "gone" and isinstance(token, Noun) and token.head == "kind":
        return "comma"
    has_told = (
        "is" in clause.tags and clause.tags.isdisjoint(_ASKING) and before.tag in QUALITIES | {"unknown", "praise"}
    )
    if has_told and (token.tag == "want" or (token.tag in COMMANDS and _is_bare_verb(token))):
        return "comma"
    if isinstance(token, Noun) and token.determiner == "no" and follows_a_thought:
        return "comma"
    return ""


def _says_something(clause: Clause) -> bool:
    """Whether it could be a whole request already, as "add a desk" is and "the sofa" is not."""
    is_new = any(not noun.definite and (noun.determiner or noun.number or noun.modifiers) for noun in clause.nouns)
    return is_new or not clause.tags.isdisjoint(_TELLING_ENOUGH)


def _is_bare_verb(token: Token) -> bool:
    verb = token.words.partition(" ")[0]
    return verb.isalpha() and (verb.endswith("ss") or not verb.endswith(("s", "ed", "ing")))


def _demote_idle_verbs(clause: Clause) -> None:
    """A verb with a subject and no wish before it only reports: "the bed makes me sad", "my legs stick to it"."""
    subject = None
    for index, token in enumerate(clause.tokens):
        if token.tag in WISHES or clause.link == "if":
            return
        if token.tag in COMMANDS and token.plural and at(clause.tokens, index - 1).tag in ("abstract", "unknown"):
            subject = clause.tokens[index - 1]
        if token.tag in COMMANDS and subject and _only_reports(clause.tokens, index, subject):
            token.tag = "is"
            clause.tags = {each.tag for each in clause.tokens}
        if token.tag in _SUBJECTS and not (
            isinstance(token, Noun) and at(clause.tokens, index - 1).tag in _PREPOSITIONS
        ):
            subject = token


def _only_reports(tokens: list[Token], index: int, subject: Token) -> bool:
    verb, before, following = tokens[index], tokens[index - 1], at(tokens, index + 1)
    word = verb.words.partition(" ")[0]
    if before.tag in ("to", "be", "not") or (before.tag == "is" and verb.tag != "make"):
        return False
    if word == "lost":
        return True
    if verb.tag in ("make", "provide", "put", "keep") and word.endswith("s"):
        return not (verb.tag == "put" and isinstance(subject, Noun) and subject.head in ("kind", "it"))
    acts_on_an_object = isinstance(following, Noun) and following.head in ("kind", "it", "one", "room")
    if subject.words in ("i", "we") and (verb.tag == "provide" or (verb.tag == "make" and subject.words == "i")):
        return True
    if isinstance(subject, Noun) and subject.head in ("kind", "it", "one"):
        return following.tag in ("noun", "speaker") and not acts_on_an_object and verb.tag != "swap"
    return (
        not acts_on_an_object
        and following.tag not in QUALITIES
        and (not word.endswith("ed") or following.tag == "noun")
    )


def _stance(clause: Clause, previous: Clause | None) -> Stance:
    tags = clause.tags
    if clause.link in ("because", "so") and previous and _is_a_goal(clause, previous):
        return "request"
    if clause.tokens[0].tag == "which" and not tags & WISHES:
        return "remark"
    is_a_purpose = clause.tokens[0].tag == "to" and at(clause.tokens, 1).tag in _PURPOSES and not tags & WISHES
    if is_a_purpose or clause.link == "because" or (clause.link == "so" and _is_purpose(clause)):
        asks = "gone" in tags or (tags & {"want", "would"} and clause.tokens[0].tag != "to")
        return "request" if asks else "reason"
    if tags & _ASKING or clause.link == "if" or _is_to_be(clause):
        return "request"
    subject, verb = clause.tokens[0], at(clause.tokens, 1)
    is_a_subject = isinstance(subject, Noun) and subject.definite and (verb.plural or subject.head != "kind")
    has_an_odd_verb = is_a_subject and verb.tag == "unknown"
    reports = has_an_odd_verb or ("have" in tags and "unknown" in tags and subject.tag == "noun")
    if tags & _TELLING or "was" in tags or reports:
        carries_on = clause.link == "and" and previous and previous.stance == "request" and _is_subjunctive(clause)
        return "request" if carries_on else "remark"
    if previous and previous.stance in ("remark", "reason") and clause.link == "and" and not clause.nouns:
        return previous.stance
    return "remark" if sum(token.tag == "unknown" for token in clause.tokens) > 2 else "fragment"


def _is_to_be(clause: Clause) -> bool:
    """Whether any verb at all is followed by "to be blue": "it's meant to be", "they expect it to be"."""
    tokens = clause.tokens
    return "be" in clause.tags and any(
        token.words == "to be" and at(tokens, index + 1).tag in LOOKS | {"comparative", "relation"}
        for index, token in enumerate(tokens)
    )


def _is_subjunctive(clause: Clause) -> bool:
    """As the end of "if only it were blue and we had a desk" is."""
    return any(token.words in ("were", "was", "had", "there was", "there were") for token in clause.tokens)


def _is_a_goal(clause: Clause, previous: Clause) -> bool:
    """Whether it says what a bare order is to achieve: "move the desk so that it stands by the window"."""
    first = clause.tokens[0]
    if first.tag == "to" and clause.nouns and not previous.nouns:
        return not previous.tags & QUALITIES and not any(
            each.tag == "noun" and each.words in ("it", "them") for each in previous.tokens
        )
    if "put" in previous.tags and "relation" not in previous.tags and "relation" in clause.tags:
        return True
    is_about_it = first.tag in ("to", "is") or (isinstance(first, Noun) and first.head in ("it", "kind"))
    is_bare = not previous.tags & (QUALITIES | {"relation", "length", "up", "down"}) and len(previous.nouns) == 1
    return (
        is_about_it
        and is_bare
        and bool(previous.tags & {"put", "swap", "make"})
        and not previous.nouns[0].modifiers[1:]
    )


def _is_purpose(clause: Clause) -> bool:
    """Tells "so I can read in bed" from "so I want a lamp"."""
    if clause.tokens[0].tag not in ("speaker", "noun", "there_is") or clause.tags & {"want", "should", "gone"}:
        return False
    return bool(clause.tags & {"speaker", "is", "there_is", "unknown", "can", "not"}) and "would" not in clause.tags


def _mark_polarity(clause: Clause) -> None:
    polarity: Polarity = "wanted"
    lead, is_outright = "", False
    for index, token in enumerate(clause.tokens):
        tag = token.tag
        if (turned := _turn(clause, index, polarity, lead, is_outright)) is not None:
            polarity, is_outright = turned, turned == "banned"
        if tag == "relation" and token.value == "far" and "not" not in clause.tags and polarity == "banned":
            polarity = "wanted"  # "Banish it far from the bed."
        token.polarity, token.lead, token.is_denied_outright = polarity, lead, is_outright
        if tag == "free" and index:  # "Leather free."
            clause.tokens[index - 1].polarity, clause.tokens[index - 1].is_denied_outright = "banned", True
        if isinstance(token, Noun):
            _mark_modifiers(token)
            if token.determiner == "no" and at(clause.tokens, index + 1).tag == "or":
                polarity = "banned"
            elif token.determiner == "no" and token.head == "it":  # "None of them black."
                polarity, is_outright = "banned", True
        if tag in ("unknown", "abstract", "speaker", "praise", "than") and "length" not in clause.tags:
            is_outright = False
        if lead == "too" and polarity == "old" and tag in _CLEARS_LEAD | {"praise", "relation"}:
            polarity = "wanted"  # "So dull that a red one would help": the complaint is one word long.
        if tag in _LEADS:
            lead = lead if lead in ("than", "old") and tag in ("prep", "on", "in") else tag
        elif tag in _CLEARS_LEAD:
            if tag != "unknown" and lead == "less":
                polarity = "wanted"
            lead = lead if tag == "unknown" and lead in ("is", "be", "too") else ""


def _turn(clause: Clause, index: int, polarity: Polarity, lead: str, is_denied: bool) -> Polarity | None:
    """The polarity that holds from this token on, if it changes it."""
    tokens = clause.tokens
    tag = tokens[index].tag
    if tag in _TURNS_OLD or (tag == "than" and not clause.tags & {"length", "number"} and polarity == "wanted"):
        return "banned" if tag == "too" and is_denied else "old"
    if tag == "from":
        return "old" if any(token.tag in ("to", "swap") for token in tokens[index : index + 12]) else None
    if tag in _TURNS_BANNED:
        # "I hate that it isn't blue."
        is_regretted = tag == "not" and polarity == "old" and any(token.tag == "dislike" for token in tokens[:index])
        return "wanted" if is_regretted else "banned"
    if tag == "to":
        return (
            None
            if at(tokens, index + 1).tag in ("be", "have", "unknown", "provide", "put", "keep") and is_denied
            else "wanted"
        )
    if tag in ("in", "with", "made") and polarity == "banned" and _ends_a_ban(tokens, index):
        return "wanted"
    if tag == "where" or (tag == "for" and lead != "old"):
        return "wanted"
    if tag in _TURNS_WANTED:
        return None if is_denied and lead in ("not", "want", "should", "would", "to") else "wanted"
    return "wanted" if tag in ("should", "would", "with") and polarity == "old" else None


def _ends_a_ban(tokens: list[Token], index: int) -> bool:
    """The white is wanted in "no taller than 2 m in white" and "without mirrors in white" and "not velvet in white"."""
    before = at(tokens, index - 1)
    if before.tag in LOOKS and tokens[index].tag == "in":
        look = next((token for token in tokens[index + 1 :] if token.tag not in ("tint", "degree")), before)
        # "Nothing black in leather" says what is to go, and asks for no leather.
        is_sweeping = any(token.words in ("nothing", "anything") for token in tokens[:index])
        is_denied = any(token.tag in ("not", "except") for token in tokens[:index])
        return is_denied and not is_sweeping and look.tag in LOOKS - {before.tag}
    if isinstance(before, Noun):
        return before.head == "part" and before.lead == "without"
    is_measured = "length" in (before.tag, at(tokens, index - 2).tag)
    return is_measured and any(
        a.tag == "not" and b.tag in ("comparative", "bound") for a, b in pairwise(tokens[:index])
    )


def _mark_modifiers(noun: Noun) -> None:
    if noun.determiner == "no":
        noun.polarity = "banned"
    lead = ""
    for modifier in noun.modifiers:
        modifier.polarity, modifier.lead = "banned" if lead == "less" else noun.polarity, lead or noun.lead
        modifier.is_denied_outright = lead == "less" or noun.is_denied_outright or noun.determiner == "no"
        lead = modifier.tag if modifier.tag in ("less", "more", "or", "and") else ""
    for look, ending in pairwise(noun.modifiers):
        if ending.tag == "free":
            look.polarity, look.is_denied_outright = "banned", True
