"""The LangGraph programs. They read and decide; they never send or write."""
