from elba.cli.main import main

main()
