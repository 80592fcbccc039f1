import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cr_refiner.chains.edit_reader import EditReader
from cr_refiner.chains.entity_reader import EntityReader
from cr_refiner.chains.paraphraser import Paraphrases
from cr_refiner.chains.verifier import Verdict
from cr_refiner.errors import InputError
from cr_refiner.evaluation.prompting.cases import SHIPPED_CASES
from cr_refiner.prompts.loader import export_prompts, load_prompt, prompt_names

GOOD = 'system = "Reply as {\\"a\\": 1}, for $$5."\nuser = "$caption / $edit"\n'


def test_a_folder_overrides_only_the_prompts_that_it_holds(tmp_path):
    (tmp_path / "rewriter.toml").write_text(GOOD + '[[examples]]\ncaption = "c"\nedit = "e"\nreply = "r"')
    messages = load_prompt("rewriter", tmp_path).messages(caption="$edit {x}", edit="<&>")
    assert [(each.type, each.content) for each in messages] == [
        ("system", 'Reply as {"a": 1}, for $5.'), ("human", "c / e"), ("ai", "r"), ("human", "$edit {x} / <&>"),
    ]  # fmt: skip
    assert load_prompt("verifier", tmp_path) == load_prompt("verifier")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("rewriter", GOOD.replace("$edit", "$edit $edti"), r"\$edti is no placeholder.*\$caption, \$edit"),
        ("rewriter", 'optional = ["mine"]\n' + GOOD.replace("$edit", "$edit $mine"), r"\$mine is no placeholder"),
        ("rewriter", GOOD.replace("$edit", ""), r"never uses \$edit"),
        ("rewriter", GOOD.replace("$edit", "$edit {caption}"), r"write \$caption"),
        ("rewriter", GOOD.replace("$$", "$"), r"write \$\$"),
        ("rewriter", GOOD + '[[examples]]\ncaption = "c"\nreply = "r"', "example 1: it has no edit"),
        ("rewriter", GOOD + 'sytsem = ""', "sytsem"),
        ("rewriter", GOOD + "format = 2", "upgrade"),
        ("rewriter", "system = ", "cannot read"),
        ("rewriter", "#" * 300_000, "at most"),
        ("rewritter", GOOD, "no prompt has this name"),
    ],
    ids=range(11),
)
def test_a_fault_in_any_file_fails_at_load_and_names_the_file(tmp_path, name, text, words):
    (tmp_path / f"{name}.toml").write_text(text)
    with pytest.raises(InputError, match=f"{name}.toml.*{words}"):
        load_prompt("verifier", tmp_path)


def test_a_folder_with_no_prompts_is_not_silently_ours(tmp_path):
    with pytest.raises(InputError, match="prompts export"):
        load_prompt("verifier", tmp_path / "mistyped")


@given(st.text("$ {}editcapon_\n", max_size=12))
def test_a_prompt_that_loads_can_be_filled(tmp_path, text):
    (tmp_path / "rewriter.toml").write_text(f'system = {json.dumps(text)}\nuser = "$caption $edit"')
    with suppress(InputError):
        assert load_prompt("rewriter", tmp_path).messages(caption="C", edit="E")[-1].content == "C E"


def test_export_gives_our_prompts_and_never_overwrites(tmp_path):
    (tmp_path / "rewriter.toml").write_text(GOOD)
    written = export_prompts(tmp_path)
    assert {path.stem for path in written} == set(prompt_names()) - {"rewriter"}
    assert (tmp_path / "rewriter.toml").read_text() == GOOD
    assert all(load_prompt(path.stem, tmp_path) == load_prompt(path.stem) for path in written)


def test_our_examples_are_valid_replies_and_none_is_a_case():
    readers = {
        "parser": EditReader().question("any").read,
        "entity": EntityReader().question("any").read,
        "verifier": Verdict.model_validate_json,
        "paraphraser": Paraphrases.model_validate_json,
    }
    cases = "".join(path.read_text() for path in SHIPPED_CASES.iterdir())
    for name, read in readers.items():
        for example in load_prompt(name).examples:
            assert read(example["reply"])
            assert example["edit"] not in cases
