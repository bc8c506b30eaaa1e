"""The routes, the WebSocket and the pages, and running them under uvicorn."""
