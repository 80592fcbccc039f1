"""`cr-refiner chat`."""

from typing import Annotated

from typer import Exit, Option

from cr_refiner.apps.commands import options
from cr_refiner.apps.commands.options import ParserChoice
from cr_refiner.errors import InputError

ResumeOption = Annotated[str | None, Option(metavar="ID", help='Carry on a conversation; "last" is the latest.')]


def chat(
    index: options.IndexOption,
    room: options.RoomOption = None,
    resume: ResumeOption = None,
    top_k: options.TopKOption = 5,
    as_json: options.JsonOption = False,
    imperial: options.ImperialOption = False,
    unit: options.UnitOption = None,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    parser: options.ParserOption = ParserChoice.auto,
    prompts: options.PromptsOption = None,
) -> None:
    """Edit a room turn by turn. With no --room, begin by describing one."""
    if room is not None and resume is not None:
        raise InputError("a resumed conversation has its room already; give --room or --resume, not both")
    from cr_refiner.agents.conversation import Conversations
    from cr_refiner.apps import chatting
    from cr_refiner.apps.references import find_reference
    from cr_refiner.library.library import RoomLibrary

    library, llm = RoomLibrary.open(index), None
    reference = None if room is None else find_reference(library, room, unit)
    if model and parser is not ParserChoice.builtin:
        from cr_refiner.chains.models import chat_model

        llm = chat_model(model, base_url)
    with Conversations(library, k=top_k, llm=llm, parser=parser.value, prompts=prompts) as conversations:
        conversation = chatting.open_conversation(conversations, reference, resume)
        if not as_json:
            chatting.talk(conversation, str(index), imperial, resumed=resume is not None)
        elif not chatting.answer_lines(conversation):
            raise Exit(1)
