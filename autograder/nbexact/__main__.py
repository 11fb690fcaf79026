"""`python -m nbexact`."""

from nbexact._cli import main

main()
