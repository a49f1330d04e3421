"""The controller's parameters, section by section.

Defaults are those of a robot whose centre of mass stands 0.8 m high. `Config` fits them to others.
"""
