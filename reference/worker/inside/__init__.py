"""What runs in a worker's processes. They use R's own Python, and import nothing else of rparity.

``forking`` and ``restarting`` take the same orders from the host, and give the same outcomes.
"""
