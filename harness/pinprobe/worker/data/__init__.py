"""A workload's data: its batches, how it is cut short, and the draws that all sides share."""
