"""The running games of one worker process, on its event loop. Nothing here knows of HTTP."""
