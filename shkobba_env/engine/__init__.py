"""The rules, compiled. They work on fixed-size records and trust their input."""
