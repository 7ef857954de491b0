"""Sources of tools, one toolbox a file or folder. settings/toolboxes.py lists them."""
