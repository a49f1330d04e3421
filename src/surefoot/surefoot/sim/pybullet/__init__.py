"""The PyBullet plant."""
