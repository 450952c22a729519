from think_different.hosts.cli import main

main()
