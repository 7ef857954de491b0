"""Sources of tools, one toolbox a module."""
