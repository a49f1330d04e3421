"""Streams are offered reliably and taken best-effort, so that either kind of peer can connect,
and no time goes into acknowledgements. What is sent only on a change is latched."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

RELIABLE = QoSProfile(depth=10)
LOSSLESS = QoSProfile(depth=200)  # a fall brings a burst of events, and a listener may lag
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
# After a stall a stage skips to the present. Lockstep has two ticks under way, and loses neither.
NEWEST = QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT)
DEEP = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
