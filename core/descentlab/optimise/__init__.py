"""Minimisers of any objective. Nothing here knows about networks."""
