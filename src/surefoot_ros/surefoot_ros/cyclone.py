"""Settings of Cyclone DDS, as values of `CYCLONEDDS_URI`: XML, files of it, or several of those."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

VARIABLE = "CYCLONEDDS_URI"
_ROUTES = Path("/proc/net/route")
# Without multicast, which loopback usually lacks, only ten processes could start in a domain.
_MOST = "<MaxAutoParticipantIndex>119</MaxAutoParticipantIndex>"
_PEERS = f'{_MOST}<Peers><Peer address="127.0.0.1"/></Peers>'
LOOPBACK_ALONE = (
    '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>'
    "<AllowMulticast>false</AllowMulticast></General>"
    f"<Discovery><ParticipantIndex>auto</ParticipantIndex>{_PEERS}</Discovery>"
    '<Internal><SocketReceiveBufferSize max="16MiB"/></Internal>'  # for depth clouds
)


def with_loopback(setting: str) -> str:
    """Add loopback to a setting, since on its other interfaces Cyclone DDS misses what is there."""
    text = setting
    for part in setting.split(","):
        with suppress(OSError, ValueError):
            text += Path(part.strip().removeprefix("file://")).read_text(encoding="utf-8")
    text = re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)
    # It refuses to start if an interface is named twice, or in both its old and its new way.
    if re.search(r"""<NetworkInterface(Address|[^>]*["'](lo|127\.0\.0\.1)["'])""", text):
        return setting if _MOST in text else f"{setting},<Discovery>{_PEERS}</Discovery>"
    automatic = "<NetworkInterface" not in text and _is_on_a_network()  # or it would pick loopback
    interfaces = '<NetworkInterface autodetermine="true"/>' * automatic
    interfaces += '<NetworkInterface name="lo" multicast="true"/>'
    addition = f"<General><Interfaces>{interfaces}</Interfaces></General>"
    return f"{setting},{addition}<Discovery>{_PEERS}</Discovery>"


def _is_on_a_network() -> bool:
    return len(_ROUTES.read_text().splitlines()) > 1  # the first is a heading


def with_many_processes(setting: str) -> str:
    """The setting's own limit, if it has one, comes later and counts."""
    return f"<Discovery>{_MOST}</Discovery>,{setting}"


@contextmanager
def reaching_loopback() -> Iterator[None]:
    """Within this, the first node of a process also sees those that keep to this computer."""
    before = os.environ.get(VARIABLE, "")
    named = os.environ.get("ROS_LOCALHOST_ONLY") == "1"  # loopback, that is
    os.environ[VARIABLE] = with_many_processes(before) if named else with_loopback(before)
    try:
        yield
    finally:
        os.environ[VARIABLE] = before
