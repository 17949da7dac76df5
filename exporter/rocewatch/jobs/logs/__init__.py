"""From job logs to a verdict: `reader` picks lines, `survey` notes what they say, and `verdict` ranks it."""
