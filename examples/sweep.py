"""Push the robot under three gains of its balance law, and plot the capture point.

python examples/sweep.py   # writes sweep.png
"""

import matplotlib.pyplot as plt

import surefoot

figure, axes = plt.subplots(layout="constrained")
for gain in (1.5, 3, 6):
    settings = {"balance.law": "pid", "balance.pid_proportional": gain}
    run = surefoot.simulate(velocity=(0, 0, 0), push=(0.5, 0, 0.3), duration=3, set=settings)
    state = run.log["state"]
    axes.plot(state["time"], 100 * state["dcm"][:, 1], label=str(gain))
    print(f"gain {gain}: {run.summary['steps']} steps, fell: {run.summary['fell']}")
axes.set(xlabel="time [s]", ylabel="capture point, leftward [cm]")
axes.legend(title="balance.pid_proportional")
figure.savefig("sweep.png")
