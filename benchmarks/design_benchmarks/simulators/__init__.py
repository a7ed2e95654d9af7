"""Run designs of ours in EnergyPlus and Radiance."""
