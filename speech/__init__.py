"""Model text in, speakable sentences out. No OVOS here."""
