"""Where replies come from. Every quirk of a provider or a model ends here."""
