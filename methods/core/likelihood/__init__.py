"""The compiled likelihoods of binary and count regressions, and their fitter.

``fit`` is the door from Python. Compiled callers build their input with ``problem`` and call
``newton.maximise``. Below them, ``sums`` adds the terms that ``families`` and ``links`` give for
each row, several rows at a time (``lanes``, ``vectors``, ``elementary``).
"""
