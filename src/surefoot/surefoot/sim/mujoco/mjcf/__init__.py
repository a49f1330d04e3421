"""A maker's MJCF as a plant, with its own physics."""
