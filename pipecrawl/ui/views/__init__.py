"""One module for each view. To add a view, write its module and template, and list it in `pipecrawl.ui.app`."""
