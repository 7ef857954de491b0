"""The parts of the page, but for its set-up. Each module has its `routes`."""
