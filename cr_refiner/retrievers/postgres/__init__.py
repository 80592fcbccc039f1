"""A library and its conversations in PostgreSQL with pgvector."""

from cr_refiner.errors import needs_extra

with needs_extra("postgres", "A library in Postgres"):
    from cr_refiner.retrievers.postgres.conversations import ConversationSaver
    from cr_refiner.retrievers.postgres.library import PostgresLibrary

__all__ = ["ConversationSaver", "PostgresLibrary"]
