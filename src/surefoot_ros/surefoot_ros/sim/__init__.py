"""The simulator as a node: with a bridge of its own, or posing as a real robot."""
