"""From a data frame to the values of expressions on the rows that are used."""
