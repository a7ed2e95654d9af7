"""Design thinking in the Function-Behaviour-Structure model: logs, their coding, and two environments."""
