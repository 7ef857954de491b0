"""What the skill needs of OVOS: a turn per session, speaking, confirming, settings."""
