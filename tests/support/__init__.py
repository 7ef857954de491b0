"""Real parts and scripted stand-ins that the tests share."""
