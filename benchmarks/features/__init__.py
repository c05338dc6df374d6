"""Each feature through the library, the program and Python, beside R."""
