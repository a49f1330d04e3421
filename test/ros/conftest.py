import os

import pytest

from surefoot_ros.network import localhost, private_domain


@pytest.fixture(scope="session", autouse=True)
def _own_domain(tmp_path_factory):
    """Each test process has a domain on loopback, and each graph a namespace in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ROS_DOMAIN_ID", raising=False)
        with private_domain() as domain:
            logs = os.fspath(tmp_path_factory.mktemp("ros"))
            for name, value in {
                **localhost(),
                "ROS_DOMAIN_ID": domain,
                "ROS_LOG_DIR": logs,
            }.items():
                patch.setenv(name, value)
            yield
