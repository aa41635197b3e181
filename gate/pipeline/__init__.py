"""The steps of a run, from a contract to a result."""
