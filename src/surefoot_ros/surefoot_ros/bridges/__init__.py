"""What stands between the controller and the motors."""
