"""What all services share: access, the audit log, refusals and validation."""
