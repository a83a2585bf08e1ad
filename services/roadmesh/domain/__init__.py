"""Geography, plates and time: pure functions and plain values."""
