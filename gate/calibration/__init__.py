"""Measuring the judge against people, and deciding whether it may gate."""
