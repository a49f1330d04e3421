"""The search for the motions by which a robot gets up and lies down."""
