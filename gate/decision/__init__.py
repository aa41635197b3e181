"""Pure: judged cases and a policy in, one result out."""
