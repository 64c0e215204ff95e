"""The JavaScript that `shkobba export` writes. This file only makes it part of the package."""
