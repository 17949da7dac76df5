"""Long-term load, loss and pauses from the hourly roll-ups, and when a link will run out."""
