"""The agent's own page. Only `keeper` and what it names at its top load before it is opened."""
