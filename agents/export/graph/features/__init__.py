"""The twins of the blocks in `shkobba_agents.features`, as tensor operations.

Each maps `Moves` to its block's columns. A test binds it to the compiled code.
"""
