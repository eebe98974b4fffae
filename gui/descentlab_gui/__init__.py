"""The Descent Lab window."""
