"""The parts of the window that stay in sight, whichever view is open."""
