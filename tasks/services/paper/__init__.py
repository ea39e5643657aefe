"""What an overview paper takes from a task: tables, figures and a paragraph on the method."""
