"""Make the room's shipped tables again."""

from design_envs.parametric.room.tables import remake_shipped_tables

if __name__ == "__main__":
    remake_shipped_tables()
