"""termy as a gateway's client. None of this is imported unless a gateway is configured."""
