"""Takes jobs from their queues, and tries them again."""
