from .reading import read_captures as read_captures
