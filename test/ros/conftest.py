"""Each test process has a domain of its own on loopback, and each graph a namespace in it.

This is a hook because launch_testing runs no fixtures.
"""

import os
import tempfile
from contextlib import ExitStack

from surefoot_ros.network import localhost, private_domain


def pytest_configure(config):
    config.add_cleanup((stack := ExitStack()).close)
    os.environ.pop("ROS_DOMAIN_ID", None)
    os.environ.update(
        localhost(),
        ROS_DOMAIN_ID=stack.enter_context(private_domain()),
        ROS_LOG_DIR=stack.enter_context(tempfile.TemporaryDirectory(prefix="surefoot-")),
    )
