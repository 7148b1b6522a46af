"""What a step may touch, and the kernel sandbox that holds commands to it."""
