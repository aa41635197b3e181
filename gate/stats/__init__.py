"""Pure mathematics. Knows nothing of judges or files."""
