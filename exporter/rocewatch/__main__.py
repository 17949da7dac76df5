from rocewatch.cli import main

main()
