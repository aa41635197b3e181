"""Users' files as typed records."""
