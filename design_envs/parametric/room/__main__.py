"""Make the room's shipped tables again."""

from design_envs.parametric.room import load_fit, sunshine, tables

if __name__ == "__main__":
    tables.remake()
    sunshine.remake()
    load_fit.remake()
