from emodist.cli.main import main

main()
