"""What a comparison found, as plain records, and the objects that the user holds."""
