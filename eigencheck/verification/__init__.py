"""Running the witnesses, and turning their evidence into verdicts."""
