"""What is fixed before a result is known: the policy and the rubric, and where they are read."""
