"""The forms that change settings.json. `sheet` is what they share; the others have `routes`."""
