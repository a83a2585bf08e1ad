from roadmesh.cli.main import main

main()
