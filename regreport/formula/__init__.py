"""From the text of formulas to candidates: parsing, names, transforms and lists of candidates."""
