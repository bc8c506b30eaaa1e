"""The rules of a room: seats, clocks and versions. Nothing here does any input or output."""
