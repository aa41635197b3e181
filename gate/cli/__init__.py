"""One thin file a command. Heavy imports happen inside the command."""
