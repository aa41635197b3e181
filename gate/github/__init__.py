"""GitHub Actions: the event, the comment and the outputs."""
