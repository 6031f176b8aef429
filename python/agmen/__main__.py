from agmen.cli import main

main()
