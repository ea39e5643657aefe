"""The sections of a report: its sentences, tables and charts."""
