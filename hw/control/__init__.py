"""The controllers, one for each update rule, which choose the operations."""
