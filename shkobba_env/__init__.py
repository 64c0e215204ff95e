"""The game of Shkobba: rules, compiled engine, encodings and environments."""
