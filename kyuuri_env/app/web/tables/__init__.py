"""Each game's table on the page: the values for its template, and what is said there."""
