"""Entry-point targets for OPM, personas and HiveMind."""
