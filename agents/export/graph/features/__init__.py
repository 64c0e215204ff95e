"""The twins of the blocks in `shkobba_agents.features`, as tensor operations.

Each maps an observation, a reading, a legal action and the rules, one of each a row, to its block's
columns. A test binds it to the compiled code.
"""
