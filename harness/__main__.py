"""``python -m rparity.harness`` is the ``rparity`` command."""

from .cli import main

main(prog_name="rparity")
