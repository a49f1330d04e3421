"""The motions by which a robot gets up from the floor and lies down, and their file."""
