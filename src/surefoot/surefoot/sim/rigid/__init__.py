"""What the engines without rotor inertia share: the robot as they get it, and its motors."""
