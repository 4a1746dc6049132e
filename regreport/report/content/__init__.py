"""What a report says, and in which order. Start at `outline.py`."""
