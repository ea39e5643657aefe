"""Accounts, registration and teams."""
