"""One module for each command. To add a command, write its module and list it in `pipecrawl.cli.app.COMMANDS`."""
