"""Starts and stops Chromes, and learns from their logs what WebDriver does not tell."""

from .browsers import Browsers
from .faults import explain, fault_of
from .traffic import navigate
from .window import copy_window, freeze, look_again

__all__ = ["Browsers", "copy_window", "explain", "fault_of", "freeze", "look_again", "navigate"]
