"""The app: `common` holds what pages share, and each other package one page's parts."""
