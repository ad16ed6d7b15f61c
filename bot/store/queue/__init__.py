"""Jobs, the workers that take them, and the limits that they share."""
