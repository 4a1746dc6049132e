"""From formulas and a frame to the rows and columns that every candidate is fitted on."""
