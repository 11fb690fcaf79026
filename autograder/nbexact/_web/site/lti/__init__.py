"""The site as an LTI tool: set-up, launches, the class list, and marks sent back."""
