"""The heat balance against ASHRAE Standard 140 and EnergyPlus."""
