"""The subcommands of ``rparity``. Each imports what it needs only when it runs."""
