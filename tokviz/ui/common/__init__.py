"""What the pages share: state, widgets, charts and the token view."""
