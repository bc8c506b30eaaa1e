"""`python -m sternhalma` is the `sternhalma` command."""

from sternhalma._cli import main

if __name__ == "__main__":
    main()
