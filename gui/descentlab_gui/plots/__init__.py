"""Plots, described as marks and drawn by pyqtgraph."""
