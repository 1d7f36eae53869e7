"""The process behind the window, which runs local matches and the coach."""
