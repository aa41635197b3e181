"""`gate init`: the files that a team starts from."""
