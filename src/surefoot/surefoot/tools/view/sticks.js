// Sends the keys and the gamepad as [forward, leftward, turn], each within ±1.
// While any is held it repeats them, since the robot stops when they fall silent.
(() => {
  const KEYS = {
    KeyW: [0, 1], KeyS: [0, -1], KeyQ: [1, 1], KeyE: [1, -1], KeyA: [2, 1], KeyD: [2, -1],
    ArrowUp: [0, 1], ArrowDown: [0, -1], ArrowLeft: [2, 1], ArrowRight: [2, -1],
  };
  const DEAD_MAN = 4; // the left shoulder button, in the standard layout
  const AXES = [1, 0, 2];
  const PERIOD = 50; // ms
  const held = new Set();
  let socket;
  let moving = false;

  function open() {
    socket = new WebSocket(`ws://${location.host}/sticks`);
    socket.onclose = () => setTimeout(open, 1000);
  }

  function sticks() {
    const pads = document.hasFocus() && navigator.getGamepads ? [...navigator.getGamepads()] : [];
    const pad = pads.find((each) => each?.buttons[DEAD_MAN]?.pressed);
    if (pad) return AXES.map((axis) => -(pad.axes[axis] ?? 0));
    const sum = [0, 0, 0];
    for (const code of held) sum[KEYS[code][0]] += KEYS[code][1];
    return sum.map(Math.sign);
  }

  function send() {
    const now = sticks();
    if (socket.readyState !== WebSocket.OPEN || !(moving || now.some(Boolean))) return;
    socket.send(JSON.stringify(now));
    moving = now.some(Boolean);
  }

  function onKey(event) {
    // macOS tells of no key's release while Meta is down.
    if (event.metaKey) held.clear();
    const down = event.type === "keydown";
    const typing = event.target.matches?.("input:not([type=checkbox]), textarea");
    const shortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!(event.code in KEYS) || (down && (typing || shortcut))) return;
    event.stopImmediatePropagation(); // viser would move its camera
    event.preventDefault();
    if (event.repeat) return;
    down ? held.add(event.code) : held.delete(event.code);
    send();
  }

  function letGo() {
    held.clear();
    send();
  }

  addEventListener("keydown", onKey, true);
  addEventListener("keyup", onKey, true);
  addEventListener("blur", letGo);
  addEventListener("contextmenu", letGo);
  document.addEventListener("visibilitychange", letGo);
  setInterval(send, PERIOD);
  open();
})();
