"""Play in a browser. The server draws every screen as HTML, and a small script shows it."""
