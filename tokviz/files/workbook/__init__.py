"""Excel and OpenDocument workbooks. `open_workbook` gives one sheet as a table, and `opened_workbook` any.

Number formats are not applied, and a formula is its saved value.
"""

from tokviz.files.workbook.opening import Corner, Workbook, check_extent, open_workbook, opened_workbook
from tokviz.files.workbook.worksheet import cell_text

__all__ = ["Corner", "Workbook", "cell_text", "check_extent", "open_workbook", "opened_workbook"]
