"""LangChain retrievers, the reranker, and their composition."""
