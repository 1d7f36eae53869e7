"""The screens outside a match: home, the menus, seating, analysis and online play."""
