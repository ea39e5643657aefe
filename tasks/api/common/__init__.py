"""What all endpoints share: tokens, rates, errors and the schema."""
