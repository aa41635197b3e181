"""Other tools' files as cases and outputs."""
