"""What every page shares: one view of a question, one of a verdict, and one frame."""
