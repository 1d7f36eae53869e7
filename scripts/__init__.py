"""The `kyuuri` command. Modules import their heavy parts late, so that --help is quick."""
