"""Dynamic movement primitives: fitted to demonstrations, and rehearsed for a robot's arms."""
