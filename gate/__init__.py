"""Pairwise Gate: a CI gate for LLM products."""

__version__ = "0.1.0"
