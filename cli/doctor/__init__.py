"""`ovos-agent doctor`: one file a subject, each a generator of findings."""
