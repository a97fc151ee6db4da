"""The compiled likelihoods of binary and count regressions, and their fitter.

``fit`` is the door from Python. Compiled callers build their input with ``problem`` and call
``newton.maximise``. Below them, ``sums`` adds the terms that ``families`` and ``links`` give for
each row, several rows at a time (``lanes``, ``elementary``).

numba's cache does not notice an edit to a function in another file. After changing anything here,
delete the ``*.nbi`` files under ``methods``.
"""
