"""Run a notebook in a watched kernel of this Python: ``python -m ... NOTEBOOK SPOOL``."""

import os
import re
import sys
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from .launch import watched_environment

_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def run(path: Path, spool: Path) -> str | None:
    """Run every cell in the notebook's folder, saving nothing, and return what went wrong."""
    notebook = nbformat.read(path, as_version=4)
    # With no folders to search, the only kernel is this Python's own.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.connection_file = str(spool / "kernel.json")
    if os.name == "posix":  # Sockets in the private folder, and no open port.
        manager.transport, manager.ip = "ipc", str(spool / "kernel")
    client = NotebookClient(notebook, km=manager, resources={"metadata": {"path": path.parent}})
    cells = [
        (number, cell.source[: -len(cell.source.lstrip())].count("\n"))
        for number, cell in enumerate(notebook.cells, 1)
        if cell.cell_type == "code"
        and cell.source.strip()
        and client.skip_cells_with_tag not in cell.metadata.get("tags", ())
    ]
    environment = watched_environment(spool, notebook=str(path.absolute()), cells=cells)
    try:
        client.execute(env=environment, cleanup_kc=True)
    except (CellExecutionError, DeadKernelError) as error:
        return f"{path}: {_COLOURS.sub('', str(error))}"
    return None


if __name__ == "__main__":
    sys.exit(run(*map(Path, sys.argv[1:])))
