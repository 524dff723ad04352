"""Records the same rows with simrec and with the alternatives, and compares what that costs."""
