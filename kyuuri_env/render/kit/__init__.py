"""What every table is drawn with: the canvas, the theme, the cards and the characters."""
