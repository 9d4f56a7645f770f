"""Writers of reports, and helpers that the tests share."""
