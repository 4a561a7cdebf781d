"""What a workload may write and send, and how the operating system is made to enforce that."""
