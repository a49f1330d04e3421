"""Posture, reaching and carrying: from their commands to the references of one tick."""
