"""A trained model, in the data's own units."""
