"""The statements as printed: the shared estimates, then one folder for each source."""
