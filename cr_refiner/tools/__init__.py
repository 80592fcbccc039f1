"""Stateless LangChain tools."""
