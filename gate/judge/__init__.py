"""Asking the judge. Calibration and the gate both go through here."""
