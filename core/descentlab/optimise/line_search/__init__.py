"""Line searches: how far to go along a direction. Each sees only a function of one number."""
