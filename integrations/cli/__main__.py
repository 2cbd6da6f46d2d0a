from dhee.integrations.cli.main import main

main()
