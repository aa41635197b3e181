"""Running the system under test over the cases."""
