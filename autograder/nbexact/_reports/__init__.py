"""The pages: student feedback, the class report and previews."""
