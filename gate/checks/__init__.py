"""Deterministic checks on one output: free, and run before any judge call."""
