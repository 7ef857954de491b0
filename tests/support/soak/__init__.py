"""Many sessions, a brain that fails, stops and settings changes: for a test and a benchmark."""
