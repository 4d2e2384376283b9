"""Which request goes next, and when: the scheduler, the frontier, politeness and retries."""
