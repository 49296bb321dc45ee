"""The address at which a room can join, as a QR code."""

import html

import segno
import streamlit as st

from tokviz.ui.common import links, page


def join_code(width: int = 160) -> bool:
    """Show the code and the address, if the app is served to others. Returns whether it is."""
    urls = links.join_urls()
    if not urls:
        return False
    # Always dark on white, with its margin: many cameras read no other kind.
    image = segno.make_qr(urls[0]).svg_data_uri(scale=8, light="#fff")
    address = html.escape(urls[0])
    wrapping = "<wbr>:".join(address.rsplit(":", 1))  # in the sidebar, before the port and not inside it
    st.html(
        f'<img class="tv-join" src="{image}" width="{width}" style="max-width: 100%" '
        f'alt="QR code for {address}">'
        f'<p style="margin: 0; font-weight: 600; overflow-wrap: anywhere">{wrapping}</p>'
    )
    if urls[1:]:
        page.caption(f"If that does not open: {', '.join(urls[1:])}")
    return True
