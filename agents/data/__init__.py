"""Games as arrays, with a row for each decision."""
