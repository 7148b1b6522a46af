"""The sandbox on Linux: Landlock, a seccomp filter, and a broker for a command's calls on files."""
