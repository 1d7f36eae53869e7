"""What every screen is built from: controls, widgets, and the frame of a page."""
