"""The statements as printed, one file for each section of a source."""
