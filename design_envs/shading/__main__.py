"""Make the shipped tables again, after a change to the physics or to the default building."""

from design_envs.shading.tables import remake_shipped_tables

if __name__ == "__main__":
    remake_shipped_tables()
