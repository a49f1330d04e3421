"""A balance law and a pattern generator, each in one class. Try them with

PYTHONPATH=examples surefoot walk --set balance.law=own_classes:CapturePoint \
    --set pattern.generator=own_classes:LeastChange --set balance.capture_point.decay=4
"""

import numpy as np

from surefoot.plugins import BalanceLaw, Parameter, PatternGenerator


class CapturePoint(BalanceLaw):
    """z = z_ref + (1 + k/ω)·(ξ − ξ_ref), under which the DCM's error decays at k."""

    decay = Parameter(5.0, "1/s", (0, 30), "Rate at which the error of the DCM decays.")

    def zmp(self, state, reference, support):
        return reference.zmp + (1 + self.decay / self.omega) * (state.dcm - reference.dcm)


class LeastChange(PatternGenerator):
    """Changes the reference ZMP by the least sum of squares that brings the DCM to rest."""

    def generate(self, start, horizon):
        fading = np.exp(-self.omega * self.period)
        weights = (1 - fading) * fading ** np.arange(len(horizon.zmp))  # ξ(0) = weights · z
        miss = start.dcm - horizon.zmp[-1] - weights @ (horizon.zmp - horizon.zmp[-1])
        zmp = horizon.zmp + miss * weights / (weights @ weights)

        dcm, com = zmp.copy(), np.full_like(zmp, start.com)
        for k in reversed(range(len(zmp) - 1)):  # the DCM is stable backward in time
            dcm[k] = zmp[k] + fading * (dcm[k + 1] - zmp[k])
        for k in range(len(zmp) - 1):  # and the CoM forward
            com[k + 1] = dcm[k] + fading * (com[k] - dcm[k])
        return com, dcm, zmp
