"""Karuta for people: the match, the tutorial, the drills and the readers."""
