"""Tells PyInstaller where the hook for kernelpack is."""

import os


def hook_folders() -> list[str]:
    return [os.path.dirname(__file__)]
