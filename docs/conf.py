"""Sphinx's settings for the manual."""

from think_different import __version__

project = "think-different"
release = __version__
extensions = ["myst_parser"]
myst_heading_anchors = 3
nitpicky = True
highlight_language = "text"
html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
