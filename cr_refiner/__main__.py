"""`python -m cr_refiner` is the `cr-refiner` command."""

from cr_refiner.apps.cli import main

main()
