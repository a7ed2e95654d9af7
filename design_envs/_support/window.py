"""The window behind `render_mode="human"`."""

import time

from design_envs._support.extras import require
from design_envs.core.arrays import Array


class Window:
    """Shows frames at a steady rate. It keeps no handle of pygame's, so it can be copied and pickled."""

    def __init__(self, frames_per_second: float) -> None:
        self._pause = 1 / frames_per_second
        self._shown_at: float | None = None

    def show(self, frame: Array) -> None:
        require("pygame", "window", "render_mode='human'")
        import pygame

        size = frame.shape[1], frame.shape[0]
        pygame.display.init()
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != size:
            screen = pygame.display.set_mode(size)
            pygame.display.set_caption("design-envs")
        if self._shown_at is not None:
            time.sleep(min(max(self._shown_at + self._pause - time.monotonic(), 0), self._pause))
        screen.blit(pygame.image.frombuffer(frame.tobytes(), size, "RGB"), (0, 0))
        pygame.event.pump()
        pygame.display.flip()
        self._shown_at = time.monotonic()

    def close(self) -> None:
        if self._shown_at is not None:
            import pygame

            pygame.display.quit()
            self._shown_at = None
