rules:
  unpinned-uses:
    config:
      # GitHub's own actions and this one go by their release tags. Any other needs a commit.
      policies:
        actions/*: ref-pin
        OWNER/pairwise-gate: ref-pin
        "*": hash-pin
