"""The Model view and its pages."""
