"""Running: a centroidal reference that is planned again from the measured state on every tick."""
