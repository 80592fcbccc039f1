import pytest
from langgraph.checkpoint.memory import InMemorySaver

from cr_refiner.agents.conversation import Conversations


@pytest.fixture
def begin(demo_library):
    """Starts a conversation, and gives its handle."""

    def begin(room="demo/bedroom-1", library=demo_library, **settings):
        conversations = Conversations(library, checkpointer=InMemorySaver(), **settings)
        return conversations[conversations.start(room).conversation_id]

    return begin
