"""From the flags of `surefoot walk` to its summary, however the run is played and watched."""
