"""One thin node for each stage."""
