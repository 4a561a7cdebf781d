"""Take pairs through their checks, here or on other machines. It knows no check by name."""
