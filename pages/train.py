"""Train: watch a vocabulary being learnt on a few lines, then train a real one."""

import streamlit as st

from tokviz.ui.common import page
from tokviz.ui.train import results, step_by_step
from tokviz.ui.train.form import TAB, TABS

with page.header("Train", "Where a vocabulary comes from."):
    pass
slowly, really = st.tabs(list(TABS.values()), **TAB.widget())
if slowly.open:
    with slowly:
        step_by_step.show()
if really.open:
    with really:
        results.show()
