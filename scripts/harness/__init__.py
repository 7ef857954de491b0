"""What scripts/run, scripts/test and the tests need to set up and drive a private OVOS."""
