"""Start workers, keep them between tasks, watch them, and cache what they measure."""
