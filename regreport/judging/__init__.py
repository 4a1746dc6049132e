"""What the figures mean: flags, standings and the verdict, all decided before rendering."""
