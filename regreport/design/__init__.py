"""From terms to the columns of the matrices that candidates share."""
