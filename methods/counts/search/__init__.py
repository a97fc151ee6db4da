"""The search for the best count models.

``space`` numbers the models, and ``screening`` gives their log-likelihoods in bulk. ``enumeration``
and ``bounding``, which walks a ``tree``, each reduce a space to a shortlist, which ``ranking``
refits in full.
"""
