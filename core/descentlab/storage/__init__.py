"""Project and model files."""
