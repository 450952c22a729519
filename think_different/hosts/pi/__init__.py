"""The Python half of the Pi extension. `shim.js` forwards Pi's events to it."""

from pathlib import Path

SHIM = Path(__file__).with_name("shim.js")
