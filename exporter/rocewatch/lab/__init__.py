"""A simulated fabric, its fake devices and the demo. Only the demo command imports it."""
